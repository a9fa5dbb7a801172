#!/bin/sh
if [ "$1" = --list ]; then exec echo fan_out http; fi
# Debian installs `ws` where only its own build of Node looks by default.
NODE_PATH=$NODE_PATH:/usr/share/nodejs exec "@node@" "@CMAKE_CURRENT_SOURCE_DIR@/node/$1.js"
