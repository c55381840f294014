#!/usr/bin/env bash
# Installs what is missing, builds the pack and runs every test. Arguments go to CMake.
set -euo pipefail
source "$(dirname "$0")/../cpp/build.sh"

need_build_tools
need_header doctest/doctest.h doctest-dev
need dot graphviz
need chromium chromium
need firefox-esr firefox-esr
install_missing
# Ubuntu packs the layout that pictures use apart from Graphviz.
dot -Knop2 <<<'graph {}' &>/dev/null || missing_packages+=(libgvplugin-neato-layout8)
install_missing
onnxruntime=$(onnxruntime_prefix) ||
  echo "ONNX Runtime was not installed. The neural tests run only if CMake finds a copy."

build "$checkout/build" -DBT_TESTS=ON ${onnxruntime:+"-DCMAKE_PREFIX_PATH=$onnxruntime"} "$@"
(cd "$checkout/build" && ctest --output-on-failure)
swipl "$checkout/tests/run.pl"
