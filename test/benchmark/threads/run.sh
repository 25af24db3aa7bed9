#!/usr/bin/env bash
# Times plans, threads and sparse assembly at about 1 and 10 million DoFs.
# usage: run.sh [THREADS...]   (default: 1 and all cores)
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$here/../../../build
"$here/../../build.sh" nekc threads-bench
(($#)) || set -- 1 "$(nproc)"

while read -r degree operators sides; do
  library=$build/test/threads-bench.so
  "$build/bin/nekc" "$here/form.nek" -D "P=$degree" --only "$operators" --emit shared -o "$library"
  for side in $sides; do
    echo "== degree $degree"
    OMP_PROC_BIND=true "$build/test/bin/threads-bench" "$library" "$degree" "$side" "$@"
  done
done <<CASES
2 mass,poisson 50 108
4 mass,poisson 25 54
1 sparse 46 100
2 sparse 23
CASES
