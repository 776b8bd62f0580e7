# shellcheck shell=bash
# How the scripts get their tools, from apt or from conda-forge. It is sourced, and moves to the
# repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
# It applies only to a new build tree.
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}

say() { echo "umgate: $*" >&2; }

# quietly COMMAND...: shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  printf '%s\n' "$output" >&2
  return 1
}

missing_packages() {
  local package
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      echo "$package"
  done
}

# Fails if any is missing and cannot be installed.
apt_install() {
  local missing root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    say "this system has no apt-get, so these Debian packages cannot be installed: ${missing[*]}"
    return 1
  fi
  if [[ $(id -u) != 0 ]]; then
    root=(sudo)
    if ! sudo -n true 2>/dev/null && ! { [[ -t 0 ]] && sudo -v; }; then
      say "only root can do this: apt-get install ${missing[*]}"
      return 1
    fi
  fi
  say "installing with apt-get: ${missing[*]}"
  # One unreachable source fails the update, and the packages may well come from another.
  "${root[@]}" apt-get update -qq || true
  quietly "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

conda_folder() { echo "$PWD/.env/$(basename "$1" .yml)"; }

# Makes the environment that a file describes, unless it is up to date.
conda_install() {
  local folder client packages
  folder=$(conda_folder "$1")
  cmp -s "$1" "$folder/made-from.yml" && return
  # An activated client may be only a shell function, and these variables then name its program.
  client=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1) || true
  if [[ -z $client ]]; then
    say "found no micromamba, mamba or conda to install $1 with. None of them needs root:" \
      "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
    return 1
  fi
  say "installing $1 from conda-forge into $folder"
  rm -rf "$folder"
  # `conda env create` would consult Anaconda's channels too, and stop at their terms of service.
  mapfile -t packages < <(sed -n '/^dependencies:/,$s/^ *- *//p' "$1")
  "$client" create --prefix "$folder" --yes --quiet --override-channels --channel conda-forge \
    "${packages[@]}" &&
    cp "$1" "$folder/made-from.yml"
}

# Points CMake at that environment's compilers and libraries. Activating it would add conda's
# compiler flags too, and the build would differ from one with the system's compiler.
conda_use() {
  local folder triple
  folder=$(conda_folder "$1")
  triple=$(uname -m)-conda-linux-gnu
  export PATH=$folder/bin:$PATH CUDACXX=$folder/bin/nvcc READELF=$folder/bin/$triple-readelf
  export CXX=$folder/bin/$triple-g++ CUDAHOSTCXX=$folder/bin/$triple-g++
  export CMAKE_PREFIX_PATH=$folder:$folder/$triple/sysroot/usr
  # conda-forge's libraries use its newest libstdc++ at run time; the linker sees this GCC's own.
  export LDFLAGS=-Wl,--allow-shlib-undefined
}

# The toolchain that scripts/setup chose.
use_toolchain() {
  if [[ -e $(conda_folder environment.yml)/made-from.yml ]]; then conda_use environment.yml; fi
}

# build_fast TARGET: sets up, and builds one program into build/bin in the least time.
build_fast() {
  scripts/setup
  use_toolchain
  say "building $1"
  quietly cmake --preset fast
  quietly cmake --build --preset fast --target "$1"
}
