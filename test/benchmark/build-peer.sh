#!/usr/bin/env bash
# Installs a peer from its package, and builds build/peers/<peer>/bench if it is out of date.
# usage: build-peer.sh nektar|dealii|ffcx|mfem|setup
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
source "$root/test/packages.sh"

peer=${1:-}
build=$root/build/peers/$peer
options=(-G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=g++)

case $peer in
mfem | nektar)
  prefix=$(require_conda_peer "$peer")
  options+=(-D"${peer^^}_PREFIX=$prefix")
  ;;
dealii)
  require_packages libdeal.ii-dev
  ;;
ffcx)
  prefix=$(require_conda_peer "$peer")
  options+=(-D"${peer^^}_PREFIX=$prefix")
  require_packages gcc clang-22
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
