#!/bin/sh
# Usage: debian.sh DIR MMDEBSTRAP_OPTION...
# Unpacks Debian 12 into DIR, from the mirror and proxy this machine's apt uses, or else from mmdebstrap's default.
set -eu
dir=$1
shift

# shellcheck disable=SC2016 # apt expands the format itself
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm' | head -n 1)
proxy=''
eval "$(apt-config shell proxy Acquire::http::Proxy)"
if [ -n "$proxy" ]; then
	set -- "$@" --aptopt="Acquire::http::Proxy \"$proxy\""
fi

# The private mount namespace keeps an interrupted run from leaving /proc and /dev mounted in DIR.
exec unshare --mount mmdebstrap --mode=root \
	--keyring=/usr/share/keyrings/debian-archive-keyring.gpg \
	--dpkgopt=force-unsafe-io \
	--dpkgopt='path-exclude=/usr/share/doc/*' \
	--dpkgopt='path-exclude=/usr/share/man/*' \
	--dpkgopt='path-exclude=/usr/share/locale/*' \
	"$@" bookworm "$dir" ${mirror:+"deb $mirror bookworm main"}
