#!/usr/bin/env bash
# Checks the PETSc adapter and its examples, with Debian's PETSc and Open MPI.
# With NEKC_NEW_PETSC=1 it takes conda-forge's, with MPICH, which has more kinds of mesh.
# usage: run.sh [PART_OF_A_NAME]
# shellcheck source=test/hosts/host.sh
source "$(dirname "$0")/../host.sh"

require_packages pkgconf python3-meshio python3-numpy
options=(-DCMAKE_BUILD_TYPE=Debug)
if [[ ${NEKC_NEW_PETSC:-} ]]; then
  prefix=$(require_conda_peer petsc)
  build=$build-new
  export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig MPICH_CC=${CC:-cc}
  options+=(-DMPI_HOME="$prefix")
else
  require_packages libpetsc-real-dev mpi-default-bin
fi
configure "${options[@]}"
cmake --build "$build"
PYTHONPATH=$root/test/numerics exec /usr/bin/python3 "$here/checks.py" "$root/build" "$build" \
  "$(pkgconf --modversion PETSc)" "$@"
