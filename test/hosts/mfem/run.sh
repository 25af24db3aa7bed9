#!/usr/bin/env bash
# Checks the adapter inside MFEM, on 1, 2 and 4 ranks.
# shellcheck source=test/hosts/host.sh
source "$(dirname "${BASH_SOURCE[0]}")/../host.sh"

prefix=$(require_conda_peer mfem)
configure -DMFEM_PREFIX="$prefix"
cmake --build "$build"

cd "$here"
for ranks in 1 2 4; do
  timeout 600 "$prefix/bin/mpirun" -n $ranks "$build/checks" </dev/null
done
check "the manual's program" "$prefix/bin/mpirun" -n 2 "$build/example"
