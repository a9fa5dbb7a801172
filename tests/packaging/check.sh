#!/usr/bin/env bash
# check.sh BUILD: uses Troupe from outside the checkout in each way that docs/install.md offers.
# BUILD holds the Debian packages. They are unpacked, not installed, so the system stays as it is.
set -euo pipefail
build=$1
source "$(dirname "$0")/outside.sh"
source "$checkout/cmake/packages.sh"
CXX=$(good_compiler)
export CXX
prefix=$work/root/usr

the_packages_unpack() {
  dpkg-deb --extract "$build"/libtroupe-dev_*.deb root
  dpkg-deb --extract "$build"/troupe-chat_*.deb root
  "$prefix/bin/troupe-chat" --version >/dev/null
  local file
  for file in /usr/lib/systemd/system/troupe-chat.service \
    $(dpkg-deb --info "$build"/troupe-chat_*.deb conffiles); do
    [[ -f root$file ]] || fail "the chat's package lacks $file"
  done
  if grep -rlF "$checkout" "$prefix" --include='*.cmake' --include='*.pc'; then
    fail "installed files refer to the checkout"
  fi
}

find_package_finds_every_library() {
  app found -DCMAKE_PREFIX_PATH="$prefix" -DCOMPONENTS='net;sim;cluster' || fail "$(cat log)"
  answers found/actors found/sockets
}

a_missing_dependency_rules_out_only_what_needs_it() {
  local without_nats=(-DCMAKE_PREFIX_PATH="$prefix" -DTROUPE_nats_LIBRARY=OFF)
  app found "${without_nats[@]}" -DCOMPONENTS=net || fail "$(cat log)"
  if app found "${without_nats[@]}" -DCOMPONENTS=cluster; then fail "cluster needs no nats"; fi
  tr -s ' \n' ' ' <log | grep -q "Missing: nats" || fail "$(cat log)"
}

pkg_config_gives_working_flags() {
  export PKG_CONFIG_PATH
  PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name troupe.pc)")
  "$CXX" app/actors.cpp -o actors $(pkg-config --cflags --libs troupe)
  "$CXX" app/sockets.cpp -o sockets $(pkg-config --cflags --libs troupe-sim troupe-cluster)
  answers ./actors ./sockets
}

a_plugin_shares_the_runtime_of_a_program_built_with_pkg_config() {
  local sources=$checkout/tests/guest_programs
  "$CXX" -fPIC -shared -fvisibility=hidden "$sources/plugin.cpp" -o plugin.so \
    $(pkg-config --cflags --libs troupe-net)
  "$CXX" "$sources/plugin_host.cpp" -o plugin_host $(pkg-config --cflags --libs troupe)
  [[ $(./plugin_host ./plugin.so) == *"sent: 1"* ]] || fail "the plugin's message was lost"
}

fetch_content_needs_no_optional_library() {
  "$checkout/tests/packaging/snapshot.sh" "$work/troupe.git"
  app fetched -DTROUPE_URL="file://$work/troupe.git" \
    -DTROUPE_WITH_{LIBURING,OPENSSL,BOOST,UTFCPP,NATS,MSGPACK,JSON}=OFF || fail "$(cat log)"
  answers fetched/actors
}

a_subproject_adds_no_programs_flags_or_install_rules() {
  local extras
  extras=$(ninja -C fetched -t targets all | grep -E 'EXECUTABLE_LINKER' | grep -v '^actors:' || true)
  [[ -z $extras ]] || fail "the host got these programs: $extras"
  if ninja -C fetched -t commands actors | grep -F app/actors.cpp | grep -E ' -(W|O|f)'; then
    fail "the host's own source got flags from Troupe"
  fi
  cmake --install fetched --prefix "$work/host" >/dev/null
  [[ ! -e host ]] || fail "the host installs Troupe"
}

# A host gets no unity build, in which one file's includes can hide what another lacks.
a_subproject_builds_every_library() {
  app fetched -DCOMPONENTS=net -DTROUPE_WITH_{LIBURING,OPENSSL,BOOST,UTFCPP,NATS,MSGPACK,JSON}=ON &&
    cmake --build fetched --target troupe_sim troupe_cluster >log 2>&1 || fail "$(cat log)"
  answers fetched/actors fetched/sockets
}

a_host_that_hides_symbols_gets_and_installs_usable_shared_libraries() {
  { cmake -G Ninja -S app -B hidden -DTROUPE_URL="file://$work/troupe.git" -DBUILD_SHARED_LIBS=ON \
    -DCMAKE_CXX_VISIBILITY_PRESET=hidden -DCMAKE_INSTALL_LIBDIR=lib &&
    cmake --build hidden --target troupe_timers &&
    cmake --install hidden --prefix "$work/hider"; } >log 2>&1 || fail "$(cat log)"
  [[ $(nm -DC hider/lib/libtroupe_timers.so.*.*.*) == *" T troupe::"* ]] ||
    fail "the library exports nothing"
  [[ $(ls hider) == lib ]] || fail "the host installs more than the libraries"
}

a_missing_concurrentqueue_comes_with_the_commands_that_get_it() {
  if app bare -DTROUPE_URL="file://$work/troupe.git" -DTROUPE_concurrentqueue_INCLUDE_DIR=OFF \
    -DCMAKE_DISABLE_FIND_PACKAGE_concurrentqueue=ON; then
    fail "ConcurrentQueue was still found"
  fi
  local commands
  commands=$(grep -E '^(git clone|cmake -S|sudo cmake --install) .*concurrentqueue' \
    "$checkout/docs/install.md")
  [[ $(sed 's/^ *//' log) == *"$commands"* ]] || fail "the manual's commands are not in: $(cat log)"
}

run_checks the_packages_unpack find_package_finds_every_library \
  a_missing_dependency_rules_out_only_what_needs_it pkg_config_gives_working_flags \
  a_plugin_shares_the_runtime_of_a_program_built_with_pkg_config \
  fetch_content_needs_no_optional_library a_subproject_adds_no_programs_flags_or_install_rules \
  a_subproject_builds_every_library \
  a_host_that_hides_symbols_gets_and_installs_usable_shared_libraries \
  a_missing_concurrentqueue_comes_with_the_commands_that_get_it
