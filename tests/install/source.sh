#!/usr/bin/env bash
# The README's commands work in a clone, and what they build works without it once it is installed.
# shellcheck source=tests/install/common.sh
source /mnt/install/common.sh

apt_install git make
git clone --quiet file:///mnt/proflens.git ~/proflens
cd ~/proflens
expect '[0-9]%--escape_time' make demo
make test
[[ -z $(git status --porcelain) ]]
cmake --install build/release

mv ~/proflens ~/moved
check_main_job
check_classic_links /usr/local
expect '--no-children' man proflens report
