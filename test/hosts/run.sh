#!/usr/bin/env bash
# Checks the adapters inside the named hosts, or all, on a finished build, and prints the total.
# usage: run.sh [HOST...]
# A host is a folder here. Its run.sh installs the host, builds the checks, and prints a line
# that starts "PASS: " or "FAIL: " for each. host.sh has what those scripts share.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

hosts=("$@")
(($#)) || hosts=(*/)
hosts=("${hosts[@]%/}")
for host in "${hosts[@]}"; do
  if [[ ! -x $host/run.sh ]]; then
    echo "error: there is no host '$host'; test/hosts has a folder for each" >&2
    exit 2
  fi
done

log=$(mktemp)
trap 'rm "$log"' EXIT
passed=0 failed=0
for host in "${hosts[@]}"; do
  status=0
  "$host/run.sh" | tee "$log" || status=$?
  passes=$(grep --count '^PASS: ' "$log" || true)
  failures=$(grep --count '^FAIL: ' "$log" || true)
  # A script that stops early, or checks nothing, has failed too.
  if ((failures == 0 && (status != 0 || passes == 0))); then
    echo "FAIL: $host/run.sh ended with status $status after $passes checks"
    failures=1
  fi
  passed=$((passed + passes)) failed=$((failed + failures))
done
echo "$passed passed, $failed failed"
((failed == 0))
