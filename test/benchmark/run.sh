#!/usr/bin/env bash
# Times nekc beside Nektar++, deal.II, FFCx and MFEM, building all first. See --help and README.md.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
source "$root/test/packages.sh"

require_packages python3
exec /usr/bin/python3 "$root/test/benchmark/compare.py" "$@"
