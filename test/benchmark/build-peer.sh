#!/usr/bin/env bash
# Installs a peer from its package, and builds build/peers/<peer>/bench if it is out of date.
# usage: build-peer.sh nektar|dealii|ffcx|mfem|setup
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
source "$root/test/packages.sh"

peer=${1:-}
build=$root/build/peers/$peer
options=(-G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=g++)

# require_conda_packages PACKAGE...
# Installs them in build/peers/<peer>-package, which CMake gets as <PEER>_PREFIX.
require_conda_packages() {
  local prefix=$build-package
  # The marker comes last, so that an interrupted installation starts again.
  if [[ ! -e $prefix/complete ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "error: $peer comes from conda-forge, which needs micromamba on the PATH;" \
        "install it, or choose other suites: --suites bakeoff,sipg" >&2
      exit 1
    fi
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "$@"
    touch "$prefix/complete"
  fi
  options+=(-D"${peer^^}_PREFIX=$prefix")
}

case $peer in
nektar)
  require_conda_packages nektar=5.9.0 libboost-headers=1.84
  ;;
dealii)
  require_packages libdeal.ii-dev
  ;;
ffcx)
  require_conda_packages fenics-ffcx=0.11
  require_packages gcc clang-22
  ;;
mfem)
  require_conda_packages mfem=4.8
  ;;
# No peer, but the timer of nekc's set-up kernels.
setup) ;;
*)
  echo "usage: $0 nektar|dealii|ffcx|mfem|setup" >&2
  exit 2
  ;;
esac

require_packages cmake ninja-build g++
[[ -e $build/build.ninja ]] || cmake -S "$root/test/benchmark/$peer" -B "$build" "${options[@]}"
cmake --build "$build"
