# shellcheck shell=bash
# Sourced by the project's scripts: installs the packages that they need.

# require_packages PACKAGE...
# Installs those that are missing. Touches nothing, and needs no privileges, if none is.
require_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "note: this is not Debian, so install the equivalents of these yourself: $*" >&2
    return
  fi

  local package missing=()
  for package in "$@"; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -x installed >/dev/null || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "error: packages are missing; as root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing ${missing[*]}" >&2
  "${apt[@]}" update >&2
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
}

# require_wheels REQUIREMENTS FOLDER
# Installs the Python packages that the file lists in FOLDER, unless they are there.
require_wheels() {
  cmp --silent "$1" "$2/requirements.txt" && return
  require_packages python3-pip
  rm -rf "$2"
  /usr/bin/python3 -m pip install --quiet --root-user-action=ignore --no-deps \
    --target "$2" --requirement "$1"
  cp "$1" "$2/requirements.txt"
}

# require_cuda_toolkit FOLDER
# Puts the toolkit that nekc would find on the PATH, or else one that it installs in FOLDER.
require_cuda_toolkit() {
  local named=${CUDA_HOME:-${CUDA_PATH:-}}
  export PATH=${named:+$named/bin:}$PATH:/usr/local/cuda/bin
  command -v ptxas >/dev/null && return

  require_wheels "$(dirname "${BASH_SOURCE[0]}")/cuda-requirements.txt" "$1"
  export CUDA_HOME=$1/nvidia/cu13
  # The wheels put the libraries in lib, and their nvcc looks in lib64.
  ln -sfn lib "$CUDA_HOME/lib64"
  export PATH=$CUDA_HOME/bin:$PATH
}

# require_conda_peer ffcx|mfem|nektar|petsc
# Installs it from conda-forge in build/peers/<peer>-package, unless it is there, and prints
# that folder.
require_conda_peer() {
  local prefix packages
  prefix=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/build/peers/$1-package
  case $1 in
  ffcx) packages=(fenics-ffcx=0.11) ;;
  mfem) packages=("mfem=4.8=mpi_mpich*") ;;
  nektar) packages=(nektar=5.9.0 libboost-headers=1.84) ;;
  petsc) packages=("petsc=3.26=real*" mpich) ;;
  esac
  # The marker comes last, so that an interrupted installation starts again.
  if [[ ! -e $prefix/complete ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "error: $1 comes from conda-forge, which needs micromamba on the PATH" >&2
      return 1
    fi
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "${packages[@]}" >&2 || return
    touch "$prefix/complete"
  fi
  echo "$prefix"
}
