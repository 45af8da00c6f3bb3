# shellcheck shell=sh disable=SC2154
# Reads nftables.

has_nftables() { command -v nft >/dev/null && find_nft_config && [ -f "$nft_config" ]; }

runs_nftables() { unit_runs nftables; }

# find_nft_config sets $nft_config to the file that the service loads.
find_nft_config() {
	read_unit nftables
	nft_config=${unit_command##* -f } && nft_config=${nft_config%% *}
	case $unit_command in *' -f /'*) [ ! -f "$nft_config" ] || return 0 ;; esac
	nft_config=/etc/nftables.conf
	[ ! -f /etc/sysconfig/nftables.conf ] || nft_config=/etc/sysconfig/nftables.conf
}

# read_declared takes a file and a depth. It adds to $declared the tables and
# chains that the site declares there, and in what that includes.
read_declared() {
	[ -f "$1" ] && [ "$2" -lt 16 ] || return 0
	ours=
	while read -r line || [ -n "$line" ]; do
		case $line in '# BEGIN cargoship') ours=yes ;; '# END cargoship') ours= ;; esac
		[ -z "$ours" ] || continue
		case $line in
		'#'*) ;;
		include[[:space:]]*)
			line=${line#*\"} && line=${line%%\"*}
			case $line in /*) ;; *) line="/etc/$line ${1%/*}/$line" ;; esac
			for included in $line; do read_declared "$included" $(($2 + 1)); done
			;;
		*table[[:space:]]* | *chain[[:space:]]*)
			set -f
			for word in $line; do declared="$declared${word%%\{*} "; done
			set +f
			;;
		esac
	done <"$1"
}

# is_declared takes a chain's family, table and name. Rules can be saved only for
# a chain that the service's own file makes.
is_declared() {
	case $1 in inet | ip | ip6) ;; *) return 1 ;; esac
	case $2$3 in *[!A-Za-z0-9_.-]*) return 1 ;; esac
	# iptables cannot read a table of its own that has others' rules in it.
	case "$1 $3" in ip*' INPUT' | ip*' FORWARD' | ip*' OUTPUT') return 1 ;; esac
	case "$1:$declared" in *" table $1 $2 "* | ip:*" table $2 "*) ;; *) return 1 ;; esac
	case $declared in *" chain $3 "* | *" chain $1 $2 $3 "* | *" chain $2 $3 "*) ;; *) return 1 ;; esac
}

# list_nft_chains sets $site_chains and $barriers to lines of the survey, and
# $nft_tables to the tables that have chains of ours, as family:name.
list_nft_chains() {
	declared=' ' site_chains='' barriers='' nft_tables=''
	find_nft_config
	read_declared "$nft_config" 0
	while read -r first second third hook rest; do
		case "$first $second" in
		'table '*) family=$second table=$third ;;
		'chain cargoship_input' | 'chain cargoship_forward' | 'chain cargoship_output')
			chain=
			case "$nft_tables " in *" $family:$table "*) ;; *) nft_tables="$nft_tables $family:$table" ;; esac
			;;
		'chain '*) chain=$second ;;
		'type filter')
			[ -n "$chain" ] && [ "$table" != cargoship ] || continue
			case $hook in input | forward | output)
				if is_declared "$family" "$table" "$chain"; then
					site_chains="${site_chains}chain $family $table $chain $hook
"
					continue
				fi
				;;
			esac
			case $rest in *'policy drop'*) barriers="${barriers}barrier $family $table $chain $hook
" ;; esac
			;;
		esac
	done <<-CHAINS
		$(nft list chains 2>/dev/null)
	CHAINS
}

survey_nftables() {
	if runs_nftables; then
		list_nft_chains
		printf '%s' "$site_chains$barriers"
	else
		slurp "$firewall_kept/nftables/chains" && printf '%s' "$text"
	fi
}

# live_nftables follows list_nft_chains. A file that does not flush repeats the
# jumps at each reload, which does no harm.
live_nftables() {
	{
		printf '%s' "$site_chains"
		for table in $nft_tables; do our_nft_rules "${table%%:*}" "${table#*:}"; done
	} | sort -s -k 1,1 | uniq
}

# our_nft_rules takes a family, a table and perhaps an option for nft. It prints
# the rules that are in a chain of ours or jump to one, each after its chain.
our_nft_rules() {
	nft -s ${3:+"$3"} list table "$1" "$2" | sed -n '/^	chain [^ ]*cargoship_/,/^	}/{p;d;};/^	chain /p;/jump cargoship_/p' |
		while read -r first second rest; do
			case $first in
			chain) chain=$second ;;
			'}' | '') ;;
			*) echo "$1:$2:$chain $first $second $rest" ;;
			esac
		done
}

saved_nftables() {
	find_nft_config
	holds_block "$nft_config" "$firewall_kept/nftables/rules" || drifted "$nft_config"
}
