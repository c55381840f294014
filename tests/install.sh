#!/usr/bin/env bash
# Installs the last commit as a new user would, from an archive and from a git URL, and runs the
# robot from elsewhere. The argument is the swipl to install for. Nothing uses the network.
set -euo pipefail
source "$(dirname "$0")/../cpp/build.sh"

swipl=$(command -v "${1:-swipl}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset BT_MODULE_DIR XDG_DATA_HOME XDG_CONFIG_HOME

version=$(sed -n "s/^version('\(.*\)')\.$/\1/p" "$checkout/pack.pl")
archive=$scratch/behavior_trees-$version.tgz
git -C "$checkout" archive --prefix=behavior_trees/ --output="$archive" HEAD

# SWI-Prolog 9.0 copies a file:// URL instead of cloning it, so git is told to read a git:// URL
# from a folder.
git init --quiet --bare --initial-branch=main "$scratch/behavior_trees.git"
git -C "$scratch/behavior_trees.git" fetch --quiet --update-shallow "$checkout" HEAD:main
url=git://localhost/behavior_trees.git
export GIT_CONFIG_COUNT=1
export GIT_CONFIG_KEY_0=url.$scratch/.insteadOf GIT_CONFIG_VALUE_0=git://localhost/

# SWI-Prolog 9.0 does not autoload from packs.
load=$("$swipl" -g "current_prolog_flag(version, V), V < 90200
                    -> write('use_module(library(robot_agent)),') ; true" -t halt)

for source in "$archive" "$url"; do
  HOME=$(mktemp -d "$scratch/new user.XXX")
  cd "$HOME"
  SECONDS=0
  "$swipl" -q -g "pack_install('$source', [ interactive(false), global(false), autoload(true),
                                            inquiry(false), register(false) ])" -t halt
  "$swipl" --on-warning=status -g "$load set_random(seed(42)), run_simulation(30)" -t halt |
    diff - "$checkout/tests/prolog/fixtures/robot_seed42_30_ticks.txt"
  echo "Installed ${source##*/} and ran the robot in $SECONDS s on $("$swipl" --version)"
done
