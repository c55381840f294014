# Shell functions for the scripts that set up and build a checkout. Source this file.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
missing_packages=()

# need PROGRAM PACKAGE: note the Debian PACKAGE as missing unless PROGRAM is on PATH.
need() {
  command -v "$1" >/dev/null || missing_packages+=("$2")
}

# need_header HEADER PACKAGE: the same for a library's header.
need_header() {
  c++ -x c++ -E -include "$1" /dev/null &>/dev/null || missing_packages+=("$2")
}

need_build_tools() {
  need swipl swi-prolog-nox
  need cmake cmake
  need make make
  need c++ g++
}

install_missing() {
  ((${#missing_packages[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Please install these, named here as Debian does: ${missing_packages[*]}" >&2
    return 1
  fi
  echo "Installing with apt-get: ${missing_packages[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install --no-install-recommends "${missing_packages[@]}" >/dev/null
  missing_packages=()
}

# conda_package NAME VERSION: install it from conda-forge into the user's cache, unless it is there,
# and print its prefix. Fails if that takes micromamba and there is none.
conda_package() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/behavior_trees/$1-$2
  if ! compgen -G "$prefix/conda-meta/$1-$2-*.json" >/dev/null; then
    command -v micromamba >/dev/null || return 1
    echo "Installing from conda-forge into $prefix: $1 $2" >&2
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$1=$2" >&2 || return 1
  fi
  echo "$prefix"
}

# Later versions need a newer libstdc++ than Debian 12 has.
onnxruntime_prefix() {
  conda_package onnxruntime-cpp 1.20.1
}

# build DIRECTORY [CMAKE_OPTION...]
build() {
  cmake -S "$checkout" -B "$1" --log-level=WARNING "${@:2}"
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}"
}
