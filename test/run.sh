#!/usr/bin/env bash
# Builds the project and runs all its tests; with --long, the long sweeps too.
# With --sanitize it runs libnek's tests under the sanitizers instead.
# With `hosts` it checks the adapters instead, inside the named solvers or all of them.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

case $* in
"" | --sanitize) ;;
--long) export NEKC_LONG_TESTS=1 ;;
hosts | "hosts "*)
  "$root/test/build.sh" nekc nek nek_jit
  exec "$root/test/hosts/run.sh" "${@:2}"
  ;;
*)
  echo "usage: $0 [--long | --sanitize | hosts [HOST...]]" >&2
  exit 2
  ;;
esac

source "$root/test/packages.sh"
require_packages libgmsh-dev python3-meshio
require_cuda_toolkit "$root/build/cuda"
require_wheels "$root/test/python/requirements.txt" "$root/build/wheel-tools"
[[ $* == --long ]] && require_packages git python3-torch
"$root/test/build.sh"
[[ $* == --sanitize ]] && exec "$root/test/sanitize.sh"
# Debian's interpreter, which sees Debian's numpy and pytest whatever is first on the PATH.
exec /usr/bin/python3 "$root/test/suites.py" "$root/build"
