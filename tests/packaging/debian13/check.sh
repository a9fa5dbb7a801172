#!/usr/bin/env bash
# check.sh [CTEST...]: makes a bare Debian 13 with a clone of Troupe, and runs inside.sh there.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
as_root=()
if (($(id -u) != 0)); then as_root=(sudo); fi

apts_mirror() {
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' |
    sed -n '/^https\?:/{p;q}'
}

mirror=${DEBIAN_MIRROR:-$(apts_mirror)}
if [[ -z $mirror ]]; then
  echo "apt knows no Debian mirror: run apt-get update, or set DEBIAN_MIRROR to one's URL." >&2
  exit 1
fi
http_proxy=${http_proxy:-} https_proxy=${https_proxy:-}
eval "$(apt-config shell http_proxy Acquire::http::Proxy https_proxy Acquire::https::Proxy)"

# All that the new system learns from this one: how to reach the same packages.
settings=(HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin
  http_proxy="$http_proxy" https_proxy="$https_proxy")
if command -v npm >/dev/null; then settings+=(npm_config_registry="$(npm config get registry)"); fi

# Not in /tmp, which may refuse device files.
mkdir -p "$HOME/.cache/troupe"
work=$(mktemp -d "$HOME/.cache/troupe/debian13.XXXXXX")
trap '"${as_root[@]}" rm -rf --one-file-system "$work"' EXIT
system=$work/system

# The command's mounts are never seen from outside, and they and its processes end with it.
apart() {
  "${as_root[@]}" unshare --mount --propagation private --pid --kill-child \
    env -i "${settings[@]}" "$@" </dev/null
}

echo "debian13: installing the base system"
apart debootstrap --variant=minbase --force-check-gpg trixie "$system" "$mirror" >"$work/log" 2>&1 ||
  { cat "$work/log" && exit 1; }

"$here/../snapshot.sh" "$work/troupe.git"
git clone --quiet "$work/troupe.git" "$work/files/root/troupe"
mkdir -p "$work/files/etc/apt/apt.conf.d"
cp /etc/hosts "$work/files/etc"
cp /etc/ssl/certs/ca-certificates.crt "$work/files/etc/host-ca.crt"
settings+=(NODE_EXTRA_CA_CERTS=/etc/host-ca.crt)
{
  apt-config dump | sed -n '/^Acquire::Check-/p'
  echo 'Acquire::https::CaInfo "/etc/host-ca.crt";'
} >"$work/files/etc/apt/apt.conf.d/host"
"${as_root[@]}" cp -r "$work"/files/* "$system"

apart chroot "$system" /root/troupe/tests/packaging/debian13/inside.sh "$@"
