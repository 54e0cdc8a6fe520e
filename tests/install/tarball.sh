#!/usr/bin/env bash
# The tarballs work with nothing installed, wherever they are put.
# shellcheck source=tests/install/common.sh
source /mnt/install/common.sh

mkdir /opt/first
for tarball in /mnt/*.tar.gz; do tar -xf "$tarball" -C /opt/first --strip-components=1; done
prefix='/opt/moved: to here'
mv /opt/first "$prefix"
ln -s "$prefix/bin/proflens" /usr/local/bin

check_main_job
check_classic_links "$prefix"
[[ ! -f $prefix/bin/proflens-fleet ]] || check_fleet

# With the tarball as the root, there is no C library but its own, no shell and no /proc.
cp /mnt/examples/demo{,.data} "$prefix"
expect 'escape_time' chroot "$prefix" /bin/proflens report /demo.data --binary /demo
