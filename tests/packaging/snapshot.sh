#!/usr/bin/env bash
# snapshot.sh FOLDER: makes a bare repository of the checkout's files as they are, committed or not.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
git=(git --git-dir="$1" --work-tree="$checkout")
git init --quiet --bare --initial-branch=main "$1"
"${git[@]}" add --all
"${git[@]}" -c user.name=test -c user.email=test@localhost commit --quiet --no-gpg-sign -m test
