# For scripts that use Troupe as a user would. It moves them to a temporary folder, `work`, which has
# a user's project in app/.
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$checkout/tests/packaging/app" "$work"
cd "$work"

fail() {
  echo "FAILED: $*"
  exit 1
}

# app FOLDER CMAKE_ARGUMENT...
app() {
  { cmake -G Ninja -S app -B "$@" && cmake --build "$1"; } >log 2>&1
}

answers() {
  local program
  for program; do
    [[ $("$program") == 42 ]] || fail "$program does not print 42"
  done
}

run_checks() {
  local check
  for check; do
    "$check"
    echo "passed: $check"
  done
}
