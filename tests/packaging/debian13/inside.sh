#!/usr/bin/env bash
# inside.sh [CTEST...]: the README's two commands, as the first process of check.sh's new system.
set -euo pipefail
cd "$(dirname "$0")/../../.."

fail() {
  echo "FAILED: $*"
  exit 1
}

(($$ == 1)) || fail "this mounts file systems, so only check.sh may start it"
mount -t proc proc /proc
mount -t tmpfs tmpfs /dev/shm
mount -t devpts -o ptmxmode=0666 devpts /dev/pts

# port SCHEME: the port of the address that the chat has printed.
port() {
  sed -n "s|^listening on $1://127.0.0.1:||p" /tmp/chat.out
}

# answers PORT TEXT EXPECTED: sends TEXT, and waits for a line that has EXPECTED in it.
answers() {
  local socket
  exec {socket}<>"/dev/tcp/127.0.0.1/$1"
  printf %b "$2" >&"$socket"
  timeout 10 grep -qF "$3" <&"$socket" || fail "port $1 did not answer with: $3"
  exec {socket}>&-
}

# The host's ports are these too, so the chat takes any that are free.
the_chat_starts_answers_and_stops() {
  : >/tmp/chat.out
  ./run chat --tcp 127.0.0.1:0 --http 127.0.0.1:0 >/tmp/chat.out &
  local chat=$! deadline=$((SECONDS + 1200))
  until [[ -n $(port http) && -n $(port tcp) ]]; do
    kill -0 "$chat" 2>/dev/null || fail "./run chat ended before it printed its addresses"
    ((SECONDS < deadline)) || fail "./run chat printed no addresses"
    sleep 1
  done
  answers "$(port http)" 'GET / HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n' '<title>'
  answers "$(port tcp)" '/nick ada\nhello\n' '[lobby] ada: hello'
  kill -TERM "$chat"
  timeout 30 tail --pid="$chat" -f /dev/null || fail "the chat did not stop"
  wait "$chat" || fail "the chat exited with $?"
}

the_chat_starts_answers_and_stops
echo "passed: ./run chat on Debian $(</etc/debian_version) ($SECONDS s)"
SECONDS=0
./run test "$@"
echo "passed: ./run test on Debian $(</etc/debian_version) ($SECONDS s)"
