# shellcheck shell=sh disable=SC2154
# report_lines takes a task and the file that should hold its block. It only reads.
report_lines() {
	prepared "$1" || return 0
	expect_part "$2" "/var/lib/cargoship/prepared/$1/block"
}
