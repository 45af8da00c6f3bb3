#!/bin/sh
# Usage: cgroup2.sh CGROUP COMMAND...
# Runs in private mount and cgroup namespaces, and runs the command in CGROUP with only cgroup v2 in sight.
set -eu
umount --lazy /sys/fs/cgroup
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mkdir "/sys/fs/cgroup/$1"
echo $$ >"/sys/fs/cgroup/$1/cgroup.procs"
shift
exec "$@"
