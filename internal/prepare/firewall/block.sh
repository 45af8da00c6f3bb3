# shellcheck shell=sh
# Keeps our rules at the end of a file that is the site's.

block_begin='
# BEGIN cargoship
'
block_end='# END cargoship
'

# write_block takes the site's file, and a file of rules. If that is missing or
# empty, the site's gets back the very bytes that it had.
write_block() {
	[ -f "$1" ] || { [ ! -s "$2" ] && return; } || fail "$1 is missing, so the rules cannot be saved"
	was=$(cat "$1" && echo .) && was=${was%.} && content=$was
	case $was in
	*"$block_begin"*"$block_end"*)
		content=${was%%"$block_begin"*} after=${was#*"$block_end"}
		case $content in *[![:space:]]) after=${after:+"
$after"} ;; esac
		content=$content$after
		;;
	*'# BEGIN cargoship'* | *'# END cargoship'*)
		fail "$1 has lost a marker of our block; delete what is left from '# BEGIN cargoship' to '# END cargoship', and apply again"
		;;
	esac
	[ ! -s "$2" ] || content="$content$block_begin$(cat "$2")
$block_end"
	[ "$content" = "$was" ] || printf '%s' "$content" | rewrite "$1"
}
