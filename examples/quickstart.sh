#!/bin/sh
# Builds nekc, installing what is missing, then compiles and runs the Helmholtz
# example in build/quickstart.
set -eu

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
build=$root/build
example=$root/examples/helmholtz

"$root/test/build.sh" nekc nek
mkdir -p "$build/quickstart"
cd "$build/quickstart"

echo "Compiling helmholtz.nek, linking it with solve.c, and solving"
"$build/bin/nekc" "$example/helmholtz.nek" -o helmholtz.o
cc -O2 -I. -I"$root/runtime/include" "$example/solve.c" helmholtz.o -o solve \
  -L"$build/lib" -Wl,-rpath,"$build/lib" -lnek -lm
./solve
