#!/usr/bin/env bash
# The README's first commands work in a clone. This is source.sh without the tests.
# shellcheck source=tests/install/common.sh
source /mnt/install/common.sh

apt_install git make
git clone --quiet file:///mnt/proflens.git ~/proflens
cd ~/proflens
expect '[0-9]%--escape_time' make demo
cmake --install build/release

mv ~/proflens ~/moved
check_main_job
