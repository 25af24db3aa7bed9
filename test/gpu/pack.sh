#!/usr/bin/env bash
# Packs what it takes to check and time the kernels on a machine with a GPU; see --help.
set -euo pipefail
exec /usr/bin/python3 "$(dirname "${BASH_SOURCE[0]}")/pack.py" "$@"
