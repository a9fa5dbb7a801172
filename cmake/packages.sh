# What the commands of ./run need from the system, by Debian's names, and how they get it.

actor_packages="cmake ninja-build libfmt-dev libconcurrentqueue-dev"
library_packages="$actor_packages liburing-dev libssl-dev libboost-dev libutfcpp-dev libnats-dev
  libmsgpack-cxx-dev nlohmann-json3-dev"
chat_packages="$library_packages libcli11-dev libsqlite3-dev"
test_packages="$chat_packages libgtest-dev libgmock-dev python3 openssl nats-server
  curl node-ws python3-websockets redis-tools"
sanitizer_packages="clang-19 libclang-rt-19-dev llvm-19"
lint_packages="clang-19 libclang-rt-19-dev clang-format-19 clang-tidy-19 git"
bench_packages="python3 libcaf-dev libuv1-dev libasio-dev openssl"
bench_runtime_packages="erlang-base node-ws nats-server wrk redis-server"
cross_packages="$actor_packages libboost-dev libutfcpp-dev"
windows_packages="$cross_packages clang-19 lld-19 g++-mingw-w64-x86-64-posix googletest wine wine64"
deployed_packages="chromium nginx-light systemd"
packaging_packages="dpkg-dev file git pkg-config"
debian13_packages="debootstrap debian-archive-keyring git"

# By conda-forge's names. It has no ConcurrentQueue or nats.c. Leave out whatever depends on fmt,
# Boost or OpenSSL, as its CMake and MessagePack do: that would hold them at an older version.
newest_conda_packages="fmt libboost-devel openssl liburing nlohmann_json cli11 libsqlite gmock"

# Prints the compiler that CMake will choose, if there is a good one.
good_compiler() {
  local name
  for name in ${CXX:-} clang++-{19,20,21,22,23,18,17} g++-{16,15,14,13}; do
    command -v "$name" && return
  done
  return 1
}

# need PACKAGE...: installs those that are missing. `compiler` stands for any good compiler.
need() {
  local package wanted=() missing=() as_root=()
  for package in $(printf '%s\n' "$@" | sort -u); do
    if [[ $package != compiler ]]; then
      wanted+=("$package")
    elif ! good_compiler >/dev/null; then
      wanted+=(clang-19)
    fi
  done
  if ! command -v apt-get >/dev/null; then
    echo "run: if this fails, install your system's equivalents of: ${wanted[*]}" >&2
    return
  fi

  for package in "${wanted[@]}"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then return; fi
  if (($(id -u) != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null; then
      echo "run: as root, please run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
  fi
  echo "run: installing ${missing[*]}" >&2
  # One unreachable source fails the update, though the others may have all that we need.
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# from_conda_forge COMMAND PREFIX ARGUMENT...: runs that command of micromamba.
from_conda_forge() {
  if ! command -v micromamba >/dev/null; then
    echo "run: this needs conda-forge's ${*:3}. Install micromamba and try again." >&2
    exit 1
  fi
  echo "run: installing conda-forge's ${*:3} into $2" >&2
  micromamba "$1" --quiet --yes --prefix "$2" --override-channels --channel conda-forge "${@:3}" >&2
}

# need_conda FOLDER PROGRAM PACKAGE: unless ~/.cache/troupe/FOLDER/bin has PROGRAM (a pattern),
# installs conda-forge's PACKAGE there.
need_conda() {
  local prefix=$HOME/.cache/troupe/$1
  if compgen -G "$prefix/bin/$2" >/dev/null; then return; fi
  from_conda_forge create "$prefix" "$3"
}

conda_gcc() {
  echo "gxx_linux-$(uname -m | sed s/x86_64/64/)"
}

# Debian 12 has no GCC newer than 12. See toolchains/gcc.cmake.
need_gcc() {
  if command -v g++-16 g++-15 g++-14 g++-13 >/dev/null; then return; fi
  need_conda gcc13 '*-conda-linux-gnu-g++' "$(conda_gcc)=13"
}

# need_newest BUILD: makes ~/.cache/troupe/newest afresh, so that it never falls behind, and empties
# the folder BUILD if that was built with other versions. See toolchains/newest.cmake.
need_newest() {
  local prefix=$HOME/.cache/troupe/newest versions
  from_conda_forge create "$prefix" "$(conda_gcc)" $newest_conda_packages
  versions=$(ls "$prefix/conda-meta")
  if [[ $versions != "$(cat "$1/versions.txt" 2>/dev/null)" ]]; then
    rm -rf "$1"
    mkdir -p "$1"
    echo "$versions" >"$1/versions.txt"
  fi
  echo "run: using" $(grep -oE '^(gxx_impl.*|fmt|libboost|openssl)-[0-9.]+-' <<<"$versions" |
    sed 's/-$//') >&2
}

# Installs the npm packages that the tests pin into ~/.cache/troupe/node, unless they are there.
need_node_packages() {
  local pinned=$root/tests/cluster/node prefix=$HOME/.cache/troupe/node
  command -v node >/dev/null || need nodejs
  if cmp -s "$pinned/package-lock.json" "$prefix/installed.json"; then return; fi
  command -v npm >/dev/null || need npm
  echo "run: installing NATS's and MessagePack's npm packages into $prefix" >&2
  mkdir -p "$prefix"
  cp "$pinned"/package{,-lock}.json "$prefix"
  (cd "$prefix" && npm ci --ignore-scripts --no-audit --no-fund >&2)
  cp "$pinned/package-lock.json" "$prefix/installed.json"
}
