#!/usr/bin/env bash
# Installs what is missing, builds the pack and runs the cleaning robot for ten ticks.
set -euo pipefail
source "$(dirname "$0")/../cpp/build.sh"

need_build_tools
install_missing
build "$checkout/build"
swipl -g "run_simulation(10), halt." -t "halt(1)" "$checkout/prolog/robot_agent.pl"
