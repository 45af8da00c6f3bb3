# shellcheck shell=sh disable=SC2154
# Living with what others have installed.

# The cargoship CLI lists its uploads here, as a category, a tab and a path.
uploads=$home/manifest.txt

# survey_install prints "file PATH" for each file of the engine, and "apt NAME"
# or "rpm NAME" for each of its packages.
survey_install() {
	engine_files | while read -r file; do
		[ -f "$file" ] || [ -L "$file" ] || continue
		echo "file $file"
		dpkg-query -S "$file" 2>/dev/null | sed -nE 's/^((kube|k3s|rke2)[^:, ]*): .*/apt \1/p'
		rpm -qf --qf '%{NAME}\n' "$file" 2>/dev/null | sed -nE 's/^(kube|k3s|rke2)[^ ]*$/rpm &/p'
	done
	[ -f "$uploads" ] || return 0
	cut -f2- "$uploads" | sed -n 's|^/|file /|p'
	echo "file $uploads"
	echo "file /etc/cargoship/distro-release.json"
}

remove_originals() {
	for file; do
		[ -d "$file" ] || rm -f -- "$file"
		case ${file%/*} in *.service.d | /etc/cargoship) rmdir "${file%/*}" 2>/dev/null || : ;; esac
	done
}

# share_uploads takes pairs of category and path. It adds them to the list, and
# drops the files that are gone.
share_uploads() {
	[ -f "$uploads" ] || return 0
	tab=$(printf '\t')
	while IFS=$tab read -r category file; do
		[ ! -e "$file" ] || printf '%s\t%s\n' "$category" "$file"
	done <"$uploads" >"$uploads.new"
	while [ $# -gt 0 ]; do
		cut -f2- "$uploads.new" | grep -qxF -- "$2" || printf '%s\t%s\n' "$1" "$2" >>"$uploads.new"
		shift 2
	done
	if [ "$(cat "$uploads")" = "$(cat "$uploads.new")" ]; then
		rm "$uploads.new"
	else
		chmod 644 "$uploads.new" && mv -f "$uploads.new" "$uploads"
	fi
}
