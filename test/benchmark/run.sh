#!/usr/bin/env bash
# Times nekc beside its peers, the roofline and its targets. See --help and README.md.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
source "$root/test/packages.sh"

require_packages git python3 python3-gmsh python3-matplotlib
exec /usr/bin/python3 "$root/test/benchmark/compare.py" "$@"
