#!/usr/bin/env bash
# What the parts of scripts/test-install share. They run as root in a bare Debian, with this folder,
# examples/ and what they are to install under /mnt.
set -euo pipefail

# Runs a command, which must succeed and print something that matches the pattern.
expect() {
  local pattern=$1 output
  shift
  echo "+ $*"
  output=$("$@")
  grep -qE -- "$pattern" <<<"$output" && return
  printf 'expected /%s/ in:\n%s\n' "$pattern" "$output" >&2
  return 1
}

apt_install() {
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# With the proflens on PATH, in an empty folder.
check_main_job() {
  cd "$(mktemp -d)"
  cp /mnt/examples/demo.data perf.data
  local symbols=(--debug-dir /mnt/examples)
  expect '[0-9]%.*demo +\[\.\] escape_time' proflens report "${symbols[@]}"
  expect '[0-9]%--escape_time' proflens report "${symbols[@]}"
  expect 'mulsd' proflens annotate escape_time "${symbols[@]}"
  expect '<svg' proflens flame "${symbols[@]}" -o -
  proflens pack "${symbols[@]}" -o bundle.tar.zst
  expect 'escape_time' proflens top bundle.tar.zst
  proflens record -e cpu-clock -o own.data -- /mnt/examples/demo >/dev/null
  expect 'escape_time' proflens top own.data
}

# After check_main_job.
check_classic_links() {
  expect '^readprofile from proflens' "$1/lib/proflens/classic/readprofile" -V
  expect 'escape_time' "$1/lib/proflens/classic/iprofile" /mnt/examples/demo --trace - <<<"$(
    proflens script bundle.tar.zst -G -F ip
  )"
  [[ -z $(type -P kprof tprof iprofile oprofile-top) ]]
}

# After check_main_job.
check_fleet() {
  proflens fleet add store bundle.tar.zst --label service=demo
  expect 'escape_time' proflens top store --where service=demo
  expect 'escape_time' proflens fleet sql store 'FROM self_weights'
}
