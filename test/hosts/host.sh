# shellcheck shell=bash
# Sourced by the scripts in a host's folder. Sets `root`, `here` to that folder, and `build`.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../../.." && pwd)
build=$root/build/hosts/${here##*/}
source "$root/test/packages.sh"

export NEK_JIT_CACHE=$build/jit-cache
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
# Ranks talk through shared memory, may outnumber the cores, and may run as root.
export UCX_TLS=self,posix FI_PROVIDER=shm HYDRA_IFACE=lo
# MPICH lets go of the core while it waits only if it expects threads.
export MPIR_CVAR_DEFAULT_THREAD_LEVEL=MPI_THREAD_MULTIPLE MPIR_CVAR_ENABLE_HEAVY_YIELD=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_plm_rsh_agent=
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# configure [CMAKE_OPTION...]
# Configures the folder's CMake project in `build`. .ci/lint reads the commands that it exports.
configure() {
  cmake -S "$here" -B "$build" -G Ninja --log-level=WARNING -Dnekc_ROOT="$root/build" \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_COMPILE_WARNING_AS_ERROR="${NEKC_WERROR:-OFF}" "$@"
}

# check NAME COMMAND...
# Reports whether the command succeeds within five minutes, with its output if it does not.
check() {
  local output
  if output=$(timeout 300 "${@:2}" 2>&1 </dev/null); then
    echo "PASS: ${here##*/}: $1"
  else
    printf 'FAIL: %s: %s\n    %s\n' "${here##*/}" "$1" "${output//$'\n'/$'\n'    }"
  fi
}
