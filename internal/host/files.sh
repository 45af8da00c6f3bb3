# shellcheck shell=sh disable=SC2154,SC2086
# Putting files on a host, and taking them off again.

# What our files replaced, under its own path.
displaced=$home/displaced

write_record() { mkdir -p $home && write_private $home/record.json; }

# try_program takes the staging name and the target of a program, the same of a file
# to give it, if any, and arguments. A link gives it its name, which some programs go by.
try_program() {
	program=$staging/$1 link=$run_dir/try/${2##*/} input=$staging/$3
	if [ -f "$program" ]; then chmod 700 "$program"; else program=$(command -v "$2") || return 0; fi
	[ -f "$input" ] || input=$4
	shift 4
	[ -x "$program" ] || return 0
	private_dir "$run_dir" && private_dir "$run_dir/try"
	trap 'rm -rf "$run_dir/try"' EXIT
	ln -sf "$program" "$link"
	status=0
	said=$("$link" "$@" ${input:+"$input"} 2>&1) || status=$?
	case $status:$said in
	0:*) printf '%s\n' "$said" ;;
	126:*'ermission denied'* | 126:*'not permitted'*) ;;
	*) fail "$(printf '%s\n' "${said:-it ended with status $status}" | grep -v '^To see the stack trace' | tail -n 8)" ;;
	esac
}

# displace keeps a copy of each file that we are about to take over.
displace() {
	for path; do
		[ -f "$path" ] && [ ! -e "$displaced$path" ] || continue
		private_dir $displaced
		mkdir -p "$displaced${path%/*}"
		cp -a "$path" $displaced/.part && mv $displaced/.part "$displaced$path"
	done
}

# mark makes empty files.
mark() { for path; do make_dir "${path%/*}" && : >"$path" && sync -d "$path"; done; }

absent() { for path; do [ -e "$path" ] || echo "$path"; done; }

# place takes triples of staging name, target and mode, and prints each file's
# SHA-256 and stamp. A target changes by a rename, so it is never half there.
place() {
	while [ $# -gt 0 ]; do
		if [ -f "$staging/$1" ]; then
			read -r sum <"$staging/$1.sum"
			make_dir "${2%/*}"
			beside=${2%/*}/.cargoship-part
			chmod "$3" "$staging/$1"
			mv -fT "$staging/$1" "$beside" && sync -d "$beside" && mv -fT "$beside" "$2" || { rm -f "$beside" && exit 1; }
			! command -v restorecon >/dev/null || restorecon "$2" || :
			# fapolicyd would judge it by the name that it first saw, until its time changes.
			touch "$2"
		else
			sum=$(sha256sum <"$2")
			chmod "$3" "$2"
		fi
		rm -f "$staging/$1.sum"
		echo "${sum%% *} $(stat -L -c '%s:%Y:%Z:%i' "$2")"
		shift 3
	done
	rmdir $staging 2>/dev/null || :
}

# remove_files deletes our files, and puts back any that they had replaced.
remove_files() {
	for path; do
		rm -f -- "$path" "${path%/*}/.cargoship-part"
		case $path in */server/manifests/*) [ -e "$displaced$path" ] || rm -f -- "$path.skip" ;; esac
		[ -e "$displaced$path" ] || [ -L "$displaced$path" ] || continue
		mkdir -p "${path%/*}/"
		cp -a "$displaced$path" "$path"
	done
}

package_name() {
	case $1 in
	*.deb) dpkg-deb -f "$1" Package ;;
	*) rpm -qp --qf '%{NAME}\n' "$1" ;;
	esac
}

deb_installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }

# new_packages names those among the package files that are not installed yet.
new_packages() {
	for file; do
		name=$(package_name "$file")
		case $file in
		*.deb) deb_installed "$name" ;;
		*) rpm -q --quiet "$name" ;;
		esac || echo "$name"
	done
}

apt_get() {
	DEBIAN_FRONTEND=noninteractive apt-get -q -y --allow-change-held-packages -o DPkg::Lock::Timeout=300 \
		-o Dpkg::Options::=--force-confold "$@"
}

# install_apt pins what it installs, so that the system's own upgrades do not
# move the engine.
install_apt() {
	DEBIAN_FRONTEND=noninteractive dpkg --force-confold --configure -a || :
	apt_get install --allow-downgrades --no-install-recommends --no-remove "$@"
	for file; do apt-mark hold "$(package_name "$file")"; done
}

# has_versionlock is false where dnf or its plugin is missing; nothing is pinned there.
has_versionlock() { dnf -q --disablerepo='*' versionlock list >/dev/null 2>&1; }
unpin_rpm() { ! has_versionlock || dnf -q -y --disablerepo='*' versionlock delete "$@" || :; }

# install_rpm asks no repository, since the package must be complete.
install_rpm() {
	names=$(for file; do package_name "$file"; done)
	unpin_rpm $names
	if command -v dnf >/dev/null; then
		dnf -y --disablerepo='*' install "$@"
	else
		rpm -U --replacepkgs --oldpackage "$@"
	fi
	! has_versionlock || dnf -y --disablerepo='*' versionlock add $names
}

remove_rpm() {
	unpin_rpm "$@"
	for name; do
		shift
		! rpm -q --quiet "$name" || set -- "$@" "$name"
	done
	[ $# = 0 ] || rpm -e "$@"
}

remove_packages() {
	method=$1 && shift
	"remove_$method" "$@"
}

remove_apt() {
	for name; do
		shift
		! dpkg-query -W "$name" >/dev/null 2>&1 || set -- "$@" "$name"
	done
	[ $# = 0 ] || { apt-mark unhold "$@" && dpkg --purge "$@"; }
}

# sweep ends an uninstall. The record goes last, so that it can be run again.
sweep() {
	[ ! -f $made ] || sort -r $made | while read -r dir; do rmdir "$dir" 2>/dev/null || :; done
	for held in /run/systemd/system/*.service.d/cargoship.conf; do
		[ ! -f "$held" ] || { rm "$held" && rmdir "${held%/*}"; } || :
	done
	systemctl daemon-reload
	for unit in $units; do systemctl reset-failed "$unit" 2>/dev/null || :; done
	rm -rf $staging $displaced $previous $made $home/manifests $home/found $home/snapshots $home/snapshot.part* $incoming $home/maintenance $home/unclaimed "$run_dir"
	rm -f $home/record.json $home/record.json.new
	rmdir $home 2>/dev/null || :
}
