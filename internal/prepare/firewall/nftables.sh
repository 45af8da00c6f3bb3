# shellcheck shell=sh disable=SC2154
# Changes nftables, in one transaction that flushes nothing but our own chains.

# nft_removals prints the commands that take out all that is ours.
nft_removals() {
	list_nft_chains
	for table in $nft_tables; do
		family=${table%%:*} table=${table#*:}
		[ "$table" != cargoship_cluster ] || { echo "delete table $family $table" && continue; }
		our_nft_rules "$family" "$table" -a | while read -r chain rule; do
			case $rule in *'jump cargoship_'*) echo "delete rule $family $table ${chain##*:} handle ${rule##* }" ;; esac
		done
		for hook in input forward output; do
			for verb in add flush delete; do echo "$verb chain $family $table cargoship_$hook"; done
		done
	done
}

load_nftables() {
	{ nft_removals && cat "$1/rules"; } >"$state/transaction"
	nft -f "$state/transaction"
}

unload_nftables() {
	nft_removals >"$state/transaction"
	[ ! -s "$state/transaction" ] || nft -f "$state/transaction"
}

save_nftables() {
	find_nft_config
	if [ -f "$state/nft_config" ]; then
		read -r earlier <"$state/nft_config"
		[ "$earlier" = "$nft_config" ] || write_block "$earlier" /dev/null
	fi
	echo "$nft_config" >"$state/nft_config"
	# A file that does not load would leave the host open at its next boot.
	if [ -d "$1" ] && nft -c -f "$nft_config" 2>/dev/null; then
		write_block "$nft_config" "$1/rules"
		nft -c -f "$nft_config"
	else
		write_block "$nft_config" "$1/rules"
	fi
}
