#!/usr/bin/env bash
# shared.sh BUILD SOVERSION FMT_DIR: installs a build of shared libraries, moves it, and uses it.
# CXX, CXXFLAGS and LDFLAGS must be those of the build.
set -euo pipefail
build=$1 soversion=$2 fmt_dir=$3
source "$(dirname "$0")/outside.sh"
cmake --install "$build" --prefix "$work/first" >/dev/null
mv first moved
libraries=$(dirname "$(find "$work/moved" -name libtroupe_core.so)")

# loads_the_installed_core FILE
loads_the_installed_core() {
  local found
  found=$(ldd "$1" | awk -v name="libtroupe_core.so.$soversion" '$1 == name { print $3 }')
  [[ $found -ef $libraries/libtroupe_core.so ]] || fail "$1 loads: $(ldd "$1")"
}

installed_files_find_the_libraries_by_their_versioned_names() {
  loads_the_installed_core "$libraries/libtroupe_net.so"
  loads_the_installed_core moved/bin/troupe-chat
  moved/bin/troupe-chat --version >/dev/null
}

find_package_needs_no_private_dependency() {
  app found -DCMAKE_PREFIX_PATH="$work/moved" -Dfmt_DIR="$fmt_dir" -DCOMPONENTS='net;sim;cluster' \
    -DCMAKE_DISABLE_FIND_PACKAGE_OpenSSL=ON -DTROUPE_{nats,uring}_LIBRARY=OFF || fail "$(cat log)"
  loads_the_installed_core found/actors
  answers found/actors found/sockets
}

pkg_config_gives_working_flags() {
  export PKG_CONFIG_PATH=$libraries/pkgconfig:$fmt_dir/../../pkgconfig
  "$CXX" $CXXFLAGS $LDFLAGS app/sockets.cpp -o sockets -Wl,-rpath,"$libraries" \
    $(pkg-config --cflags --libs troupe-sim troupe-cluster)
  loads_the_installed_core sockets
  answers ./sockets
}

run_checks installed_files_find_the_libraries_by_their_versioned_names \
  find_package_needs_no_private_dependency pkg_config_gives_working_flags
