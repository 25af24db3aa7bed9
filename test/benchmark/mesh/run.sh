#!/bin/bash
# Prints what it costs to build a map and a plan, as a Markdown table.
# usage: run.sh [DOFS...]   with nekc and libnek built in $NEKC_BUILD, or else in build
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "${NEKC_BUILD:-$here/../../../build}" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
(($#)) || set -- 1e6 1e7

c++ -std=c++20 -O2 -I "$here/.." -I "$here/../../../runtime/include" "$here/Main.cpp" \
  -L "$build/lib" -lnek -Wl,-rpath,"$build/lib" -o "$work/bench"

echo "| Shape | Degree | DoFs | Map's peak, B/DoF | Map, ns/DoF | Plan, ns/DoF | Apply, ns/DoF | Applications |"
echo "|---|---|---|---|---|---|---|---|"
for case in hex:4 tet:2; do
  "$build/bin/nekc" "$here/poisson.nek" -D "SHAPE=${case%:*}" -D "P=${case#*:}" --emit shared \
    -o "$work/poisson.so"
  for dofs in "$@"; do
    "$work/bench" "$work/poisson.so" "${case#*:}" "$dofs"
  done
done
