# shellcheck shell=sh disable=SC2154,SC2086
# The files that a host had before a restart, kept until it is back.

# It holds the record, a list of paths, and under files/ those of them that existed. Only the list makes it count.
previous=$home/previous

# keep_previous takes whether to add to earlier copies, paths, and on stdin the record.
keep_previous() {
	if [ "$1" = true ]; then
		[ -f $previous/paths ] || return 0
		cp $previous/paths $previous/paths.new
	else
		drop_previous
		private_dir $previous
		cat >$previous/record.json
		: >$previous/paths.new
	fi
	shift
	# A derived file that has gone is being repaired, and is not to go again.
	{ printf '%s\n' "$@" && derived_files | while read -r path; do [ ! -e "$path" ] || echo "$path"; done; } | while IFS= read -r path; do
		[ -n "$path" ] && ! grep -qxF -- "$path" $previous/paths.new || continue
		if [ -e "$path" ] || [ -L "$path" ]; then
			mkdir -p "$previous/files${path%/*}"
			cp -a "$path" "$previous/files$path"
		fi
		printf '%s\n' "$path" >>$previous/paths.new
	done
	find $previous -type f -exec sync -d {} +
	mv $previous/paths.new $previous/paths
}

drop_previous() { rm -f $previous/paths && rm -rf $previous; }

# restore_previous prints the paths, a blank line and the record.
restore_previous() {
	[ -f $previous/paths ] || return 0
	while IFS= read -r path; do
		if [ -e "$previous/files$path" ] || [ -L "$previous/files$path" ]; then
			mkdir -p "${path%/*}/"
			cp -a "$previous/files$path" "${path%/*}/.cargoship-part"
			mv -fT "${path%/*}/.cargoship-part" "$path"
		else
			rm -f -- "$path"
		fi
	done <$previous/paths
	cat $previous/paths && echo && cat $previous/record.json
}
