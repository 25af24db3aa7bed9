#!/usr/bin/env bash
# Makes a git repository of the checkout's sources as they are now.
# usage: publish.sh FOLDER
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)

git init --quiet --bare --initial-branch=main "$1"
git=(git --git-dir="$(realpath "$1")" --work-tree="$root" -C "$root"
  -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false)
"${git[@]}" add -- . ':!test'
"${git[@]}" commit --quiet --message Sources
