#!/usr/bin/env bash
# The self-contained program works with nothing installed, and with no other file at all.
# shellcheck source=tests/install/common.sh
source /mnt/install/common.sh

install /mnt/proflens /usr/local/bin
check_main_job

mkdir /opt/empty
cp /mnt/proflens /mnt/examples/demo{,.data} /opt/empty
expect 'escape_time' chroot /opt/empty /proflens report /demo.data --binary /demo
