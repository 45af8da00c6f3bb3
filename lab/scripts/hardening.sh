#!/bin/sh
# Usage: hardening.sh DIR TEXT_OF_DEBIAN_SH
# Makes DIR/tools.tar of Debian's SELinux tools and fapolicyd, without running their maintainer scripts.
set -eu
dir=$1

# The host image has all else that these need, so their dependencies are not fetched.
packages=policycoreutils,policycoreutils-python-utils,selinux-utils,fapolicyd,liblmdb0,python3-audit,python3-selinux
packages=$packages,python3-semanage,python3-sepolgen,python3-sepolicy,python3-setools,python3-networkx,python3-pkg-resources
# shellcheck disable=SC2016 # mmdebstrap's shell expands it
sh -c "$2" debian.sh "$dir/apt" --variant=extract --include=libc6 --skip=cleanup --extract-hook='
	mkdir "$1/debs" && cd "$1/debs" && APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get download '"$(echo "$packages" | tr , ' ')"
for deb in "$dir"/apt/debs/*.deb; do dpkg-deb -x "$deb" "$dir/tree"; done

# Nothing that acts on the kernel goes along. The daemon's name stays, as a file that only fails.
cd "$dir/tree"
rm -rf lib/systemd usr/lib/systemd etc/init.d usr/share/doc usr/share/man usr/share/locale sbin/load_policy usr/sbin/setenforce
printf '#!/bin/sh\nexit 1\n' >usr/sbin/fapolicyd
tar -cf "$dir/tools.tar" .
cd "$dir" && rm -rf apt tree
