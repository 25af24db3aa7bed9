#!/usr/bin/env bash
# Checks the PETSc adapter and its examples, with Debian's PETSc and Open MPI.
# shellcheck source=test/hosts/host.sh
source "$(dirname "$0")/../host.sh"

require_packages libpetsc-real-dev mpi-default-bin pkgconf python3-meshio python3-numpy
configure -DCMAKE_BUILD_TYPE=Debug
cmake --build "$build"
PYTHONPATH=$root/test/numerics exec /usr/bin/python3 "$here/checks.py" "$root/build" "$build"
