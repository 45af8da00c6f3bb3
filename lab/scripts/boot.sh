#!/bin/sh
# Usage: boot.sh IMAGE HOST_DIR RUNC_ROOT HOST
# Runs in a private mount namespace, so that the overlay ends with the host and the machine has nothing to unmount.
set -eu
cd "$2"
mount -t overlay overlay -o "lowerdir=$1,upperdir=upper,workdir=work" rootfs

# The host inherits these descriptors: a pipe would keep the caller waiting for as long as the host runs.
if ! runc --root "$3" run --detach "$4" </dev/null >console.log 2>&1; then
	cat console.log >&2
	exit 1
fi
