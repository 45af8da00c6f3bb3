# shellcheck shell=sh disable=SC2154,SC2034
# Compares fapolicyd's rules with those last written. Nothing here writes or starts a process.

fapolicyd_etc=/etc/fapolicyd
fapolicyd_state=/var/lib/cargoship/prepared/fapolicyd
rule_files='31-cargoship.rules 32-cargoship-executable.rules'

has_fapolicyd() { [ -d "$fapolicyd_etc" ] && command -v fapolicyd >/dev/null; }

# uses_rules_d is true if the host's own rules are in rules.d. Otherwise
# compiling that directory would fail, or replace them with ours alone.
uses_rules_d() {
	[ ! -e "$fapolicyd_etc/fapolicyd.rules" ] && command -v fagenrules >/dev/null || return 1
	for file in "$fapolicyd_etc"/rules.d/*.rules; do
		case " $rule_files " in *" ${file##*/} "*) ;; *) [ ! -f "$file" ] || return 0 ;; esac
	done
	return 1
}

report_fapolicyd() {
	has_fapolicyd || return 0
	uses_rules_d || { echo unusable && return 0; }
	echo installed
	prepared fapolicyd || return 0
	[ -f "$fapolicyd_state/done" ] || { drifted its fapolicyd rules && return 0; }
	slurp "$fapolicyd_etc/compiled.rules" && compiled=$text
	stale=
	for name in $rule_files; do
		[ -f "$fapolicyd_state/written/$name" ] || continue
		slurp "$fapolicyd_state/written/$name" && written=$text
		slurp "$fapolicyd_etc/rules.d/$name"
		[ "$text" = "$written" ] || drifted "$fapolicyd_etc/rules.d/$name"
		while read -r rule || [ -n "$rule" ]; do
			case $rule in '' | '#'*) continue ;; esac
			case $compiled in *"$rule"*) ;; *) stale=yes ;; esac
		done <"$fapolicyd_state/written/$name"
	done
	[ -z "$stale" ] || drifted "$fapolicyd_etc/compiled.rules"
}
