#!/usr/bin/env bash
# Checks and times this folder's modules on the first GPU that CUDA_VISIBLE_DEVICES shows.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")" || exit
export LD_LIBRARY_PATH=.${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

failed=()
step() {
  printf '\n== %s\n' "$1"
  "${@:2}" || failed+=("$1")
}

if command -v nvidia-smi >/dev/null; then
  nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
fi
step values ./gpu-run check checks.txt

example() { ./example | diff --report-identical-files example.txt -; }
if [[ -e example ]]; then
  step "streams, graphs and bare kernels" example
fi

for tool in memcheck racecheck; do
  if command -v compute-sanitizer >/dev/null; then
    step $tool compute-sanitizer --tool $tool --error-exitcode 1 ./gpu-run check sample.txt
  else
    printf '\n== %s: skipped, as compute-sanitizer is not on the PATH\n' $tool
  fi
done

step speed ./gpu-run bench benchmarks.txt

echo
if ((${#failed[@]})); then
  printf 'FAILED: %s\n' "${failed[@]}"
  exit 1
fi
echo "Every step that ran has passed."
