# shellcheck shell=sh disable=SC2154
# Places rules for fapolicyd. Under $state, before/ has the files that ours
# replaced, written/ has ours, and good/ has all as they were before a change
# that is not yet known to work.

fapolicyd_runs() { systemctl -q is-active fapolicyd 2>/dev/null; }

# mirror makes a file the same as another, or absent like it.
mirror() { if [ -e "$1" ]; then cp -p "$1" "$2"; else rm -f "$2"; fi; }

# apply_fapolicyd takes the content of each of $rule_files, or nothing for one that is not wanted.
apply_fapolicyd() {
	has_fapolicyd && uses_rules_d || return 0
	job change_rules "$@"
}

change_rules() {
	use_state fapolicyd
	mkdir -p "$state/before" "$state/written"
	[ -d "$state/first" ] || keep_rules first
	[ -d "$state/good" ] || keep_rules good
	rm -f "$state/done"
	for name in $rule_files; do
		if [ -n "$1" ]; then place_rules "$name" "$1"; else withdraw_rules "$name"; fi
		shift
	done
	running='' restarted=''
	! fapolicyd_runs || running=yes
	if ! compile_rules || ! load_rules; then
		put_back_rules
		fail "fapolicyd did not accept the rules, and has its earlier ones again; correct os.fapolicyd in the package"
	fi
	rm -rf "$state/good"
	: >"$state/done"
}

# keep_rules copies all that a change touches into a directory of $state, whole or not at all.
keep_rules() {
	rm -rf "$state/part" && mkdir -p "$state/part/rules.d"
	for name in $rule_files; do mirror "$fapolicyd_etc/rules.d/$name" "$state/part/rules.d/$name"; done
	for name in compiled.rules compiled.rules.prev; do mirror "$fapolicyd_etc/$name" "$state/part/$name"; done
	cp -pR "$state/written" "$state/before" "$state/part"
	mv "$state/part" "$state/$1"
}

put_back_rules() {
	for name in $rule_files; do
		mirror "$state/good/rules.d/$name" "$fapolicyd_etc/rules.d/$name"
		for dir in before written; do mirror "$state/good/$dir/$name" "$state/$dir/$name"; done
	done
	for name in compiled.rules compiled.rules.prev; do mirror "$state/good/$name" "$fapolicyd_etc/$name"; done
	rm -rf "$state/good"
	[ -z "$restarted" ] || { systemctl reset-failed fapolicyd || :; systemctl restart fapolicyd; }
}

place_rules() {
	[ -f "$state/written/$1" ] || mirror "$fapolicyd_etc/rules.d/$1" "$state/before/$1"
	printf %s "$2" | write_private "$state/written/$1"
	write_file "$fapolicyd_etc/rules.d/$1" 644 <"$state/written/$1"
}

withdraw_rules() {
	[ -f "$state/written/$1" ] || return 0
	[ ! -d "$fapolicyd_etc/rules.d" ] || mirror "$state/before/$1" "$fapolicyd_etc/rules.d/$1"
	rm "$state/written/$1"
}

# compile_rules has fapolicyd's tools build and read the rules. Older versions cannot check them.
compile_rules() {
	fagenrules || return 1
	case $(fapolicyd-cli --help 2>&1) in
	*--check-rules*) fapolicyd-cli --check-rules "$fapolicyd_etc/compiled.rules" ;;
	*) fapolicyd-cli --list >/dev/null ;;
	esac
}

# load_rules restarts a running fapolicyd, since not every version reloads rules on a signal.
load_rules() {
	! cmp -s "$state/good/compiled.rules" "$fapolicyd_etc/compiled.rules" && [ -n "$running" ] || return 0
	restarted=yes
	systemctl restart fapolicyd && sleep 1 && fapolicyd_runs && return 0
	journalctl --no-pager -q -o cat -n 10 -u fapolicyd
	return 1
}

undo_fapolicyd() {
	use_state fapolicyd
	if [ -d "$state/first" ] && has_fapolicyd && uses_rules_d; then
		job change_rules '' ''
		mirror "$state/first/compiled.rules.prev" "$fapolicyd_etc/compiled.rules.prev"
		# Its unit compiles the rules when it starts.
		[ -f "$state/first/compiled.rules" ] || fapolicyd_runs || rm -f "$fapolicyd_etc/compiled.rules"
	else
		for name in $rule_files; do withdraw_rules "$name"; done
	fi
	drop_state
}
