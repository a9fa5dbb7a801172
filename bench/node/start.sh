#!/bin/sh
# Debian installs `ws` where only its own build of Node looks by default.
NODE_PATH=$NODE_PATH:/usr/share/nodejs exec "@node@" "@CMAKE_CURRENT_SOURCE_DIR@/node/fan_out.js" "$@"
