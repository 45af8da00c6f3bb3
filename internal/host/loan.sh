# shellcheck shell=sh disable=SC2154,SC3045
# Passing a file from one host to another, over the SSH that both have.
#
# A loan has a key of its own, with which sshd does nothing but print one pipe.
# The pipe is in memory, gives the file once, and lasts while the runner does.

pipes=/run/cargoship-loan-
# The file that holds such keys, and whether it was made for them.
loans=$home/loans

# lend takes a word for the loan, its public key and the borrower's address, and then a file's staging name,
# its target and the bytes to leave out. It prints the user and port to come to, and lasts while stdin ticks.
lend() {
	[ -f "$staging/$4" ] || [ -f "$5" ] || sleep 3 # it may be on its way from the one to the other
	if [ -f "$staging/$4" ]; then exec 8<"$staging/$4"; else exec 8<"$5"; fi
	user=${SUDO_USER:-root} pipe=$pipes$1 feeder=''
	find_login "$3"
	# shellcheck disable=SC2064
	trap "close_pipe; end_loans $1" EXIT
	trap 'exit 1' HUP INT PIPE TERM
	mkfifo -m 400 "$pipe"
	chown "$user" "$pipe"
	(flock 9 && admit "restrict,command=\"cat $pipe\" $2") 9<"$home"
	tail -c "+$(($6 + 1))" <&8 >"$pipe" 2>/dev/null &
	feeder=$!
	echo "$user $port"
	while [ -n "$(timeout 40 head -c 1)" ]; do :; done
}

# find_login takes a client's address, and sets $port and $keys as sshd has them. Of several
# files it takes the last, which is seldom the one that holds the operator's keys.
find_login() {
	settings=$(sshd -T -C "user=$user,host=$1,addr=$1")
	printf '%s\n' "$settings" | grep -qx 'forcecommand none' || fail "sshd's ForceCommand would replace the one that confines a loan's key"
	port=$(printf '%s\n' "$settings" | sed -n '/^port /{s///p;q;}')
	login_home=$(getent passwd "$user" | cut -d: -f6)
	keys=
	for file in $(printf '%s\n' "$settings" | sed -n "s|%h|$login_home|g; s|%u|$user|g; s| [^ ]*[*?][^ ]*||g; s/^authorizedkeysfile //p"); do
		case $file in none | *%*) continue ;; /*) ;; *) file=$login_home/$file ;; esac
		[ ! -w "${file%/*}" ] || keys=$file
	done
	[ -n "$keys" ] || fail "sshd reads no file of keys that a loan could use"
	case $(stat -f -c %T "${keys%/*}") in '' | nfs* | cifs | smb* | fuse* | ceph | afs | gpfs | lustre) fail "$keys is not on a local disk" ;; esac
}

admit() {
	if [ ! -f "$loans" ]; then
		{ echo "$keys" && { [ -e "$keys" ] || echo made; }; } | write_private "$loans"
	fi
	[ "$(head -n 1 "$loans")" = "$keys" ] || fail "another loan uses another file of keys"
	[ -e "$keys" ] || : >"$keys"
	[ -z "$(tail -c 1 "$keys")" ] || echo >>"$keys"
	echo "$1" >>"$keys"
}

# close_pipe opens it once more, for a reader that would otherwise wait for ever.
close_pipe() {
	[ ! -p "$pipe" ] || rm -f "$pipe" 6<>"$pipe"
	[ -z "$feeder" ] || kill "$feeder" 2>/dev/null || :
}

# end_loans takes away the key of a loan, or with no word those of all.
end_loans() {
	[ -f "$loans" ] || return 0
	(
		flock 9 && [ -f "$loans" ] || exit 0
		{ read -r keys && { read -r ours || :; }; } <"$loans"
		if [ -f "$keys" ]; then
			rest=$(sed "\\|command=\"cat $pipes${1-}|d" "$keys" && echo .) || exit
			if [ "$rest" = . ] && [ -n "$ours" ]; then rm "$keys"; else printf %s "${rest%.}" | rewrite "$keys"; fi || exit
		fi
		grep -qs "$pipes" "$keys" || rm "$loans"
	) 9<"$home"
}

# borrow takes what receive does; then the seconds that it may take, and the lender's user,
# address, port and host key. It has the loan's private key on stdin.
borrow() {
	extend "$1" "$2"
	ticket=$(mktemp -d /run/cargoship-ticket-XXXXXX)
	trap 'rm -rf "$ticket"' EXIT
	trap 'exit 1' HUP INT PIPE TERM
	(umask 077 && cat >"$ticket/key")
	echo "lender $9" >"$ticket/known"
	(
		# The lender cannot fill the disk.
		ulimit -c 0 && ulimit -f $(($4 / 512 + 1))
		exec timeout "$5" ssh -F /dev/null -nT -i "$ticket/key" -l "$6" -p "$8" -c aes128-gcm@openssh.com,aes256-gcm@openssh.com,aes128-ctr,aes256-ctr \
			-o BatchMode=yes -o IdentitiesOnly=yes -o IdentityAgent=none -o PreferredAuthentications=publickey -o LogLevel=ERROR \
			-o StrictHostKeyChecking=yes -o HostKeyAlias=lender -o UserKnownHostsFile="$ticket/known" -o GlobalKnownHostsFile=/dev/null \
			-o ConnectTimeout=5 -o ServerAliveInterval=5 -o ServerAliveCountMax=3 "$7" >&7
	)
	[ "$(stat -c %s "$part")" -ge "$4" ] || fail "the transfer was cut short"
	keep "$1" "$3"
}
