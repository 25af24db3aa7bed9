#!/usr/bin/env bash
# Checks the adapter inside Nektar++.
# shellcheck source=test/hosts/host.sh
source "$(dirname "${BASH_SOURCE[0]}")/../host.sh"

require_packages python3-numpy
prefix=$(require_conda_peer nektar)
configure -DNEKTAR_PREFIX="$prefix"
cmake --build "$build"
/usr/bin/python3 -B "$here/checks.py" "$prefix/bin/mpirun"
