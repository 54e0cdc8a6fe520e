#!/usr/bin/env bash
# apt installs the packages and all that they need, and removes them without a trace.
# shellcheck source=tests/install/common.sh
source /mnt/install/common.sh

util_linux=$(sha256sum <"$(type -P readprofile)")
apt_install /mnt/proflens_*.deb
check_main_job
check_classic_links /usr
[[ $(sha256sum <"$(type -P readprofile)") == "$util_linux" ]]

if compgen -G '/mnt/proflens-fleet_*.deb'; then
  apt_install /mnt/proflens-fleet_*.deb
  check_fleet
fi

apt_install man-db bash-completion zsh
expect 'proflens-report\(1\)' man proflens
expect '--no-children' man proflens report
expect '--no-children' zsh /mnt/install/press_tab.zsh bash 'proflens report --no-chi'
expect '--no-children' zsh /mnt/install/press_tab.zsh zsh 'proflens report --no-chi'

apt-get purge -y -qq 'proflens*' >/dev/null
[[ -z $(find /usr /etc -name '*proflens*') ]]
