#!/usr/bin/env bash
# Installs a peer from its package, and builds build/peers/<peer>/bench if it is out of date.
# usage: build-peer.sh nektar|dealii
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
source "$root/test/packages.sh"

peer=${1:-}
build=$root/build/peers/$peer
options=(-G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=g++)

case $peer in
nektar)
  prefix=$root/build/peers/nektar-package
  # The marker comes last, so that an interrupted installation starts again.
  if [[ ! -e $prefix/complete ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "error: Nektar++ comes from conda-forge, which needs micromamba on the PATH;" \
        "install it, or compare with deal.II alone: --operators bp1,bp3,bp5" >&2
      exit 1
    fi
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      nektar=5.9.0 libboost-headers=1.84
    touch "$prefix/complete"
  fi
  options+=(-DNEKTAR_PREFIX="$prefix")
  ;;
dealii)
  require_packages libdeal.ii-dev
  ;;
*)
  echo "usage: $0 nektar|dealii" >&2
  exit 2
  ;;
esac

require_packages cmake ninja-build g++
[[ -e $build/build.ninja ]] || cmake -S "$root/test/benchmark/$peer" -B "$build" "${options[@]}"
cmake --build "$build"
