#!/usr/bin/env bash
# Builds the pack and prints the tables of docs/performance.md. Arguments go to CMake, as in
# -Dbehaviortree_cpp_ROOT=PREFIX for a BehaviorTree.CPP that it would not find by itself.
set -euo pipefail
# shellcheck source=cpp/build.sh
source "$(dirname "$0")/../../cpp/build.sh"

build "$checkout/build" -DBT_BENCHMARKS=ON "$@" >&2
swipl "$checkout/tests/benchmarks/core.pl"
swipl "$checkout/tests/benchmarks/loop.pl"
swipl "$checkout/tests/benchmarks/worlds.pl" -- "$checkout/build/meadow" \
  ${MESA_PYTHON:+"$MESA_PYTHON"}
