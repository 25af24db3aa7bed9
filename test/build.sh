#!/usr/bin/env bash
# Installs the Debian packages that are missing, and builds into build/.
# usage: build.sh [NINJA_TARGET...]
# With NEKC_WERROR=ON in the environment, compiler warnings are errors.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
source "$root/test/packages.sh"

require_packages cmake ninja-build make gcc g++ \
  clang-22 lld-22 llvm-22-dev llvm-22-tools libmlir-22-dev mlir-22-tools \
  libboost-context-dev libcli11-dev libeigen3-dev libgtest-dev \
  g++-aarch64-linux-gnu qemu-user \
  dpkg-dev file gfortran git groff-base pkg-config vim \
  python3-matplotlib python3-numpy python3-pip python3-pytest python3-pytest-xdist python3-scipy

if [[ ! -e $root/build/build.ninja || -v NEKC_WERROR ]]; then
  cmake -S "$root" -B "$root/build" -G Ninja -DNEKC_WERROR="${NEKC_WERROR:-OFF}"
fi
ninja -C "$root/build" "$@"
