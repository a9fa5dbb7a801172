#!/bin/sh
# One scheduler for each core that the harness allows, and room for two million processes.
cores=$(nproc)
exec "@erl@" -noshell +S "$cores:$cores" +P 2000000 -env ERL_CRASH_DUMP_SECONDS 0 \
  -pa "@CMAKE_CURRENT_BINARY_DIR@" -s workloads main -extra "$@"
