# shellcheck shell=sh disable=SC2154
# Changes our policies in firewalld.

# firewalld_do runs firewalld.py with the Python that firewalld itself uses.
firewalld_do() {
	read -r python <"$(command -v firewall-cmd)"
	${python#??} -B "$state/firewalld.py" "$@"
}

load_firewalld() {
	load_gate firewalld "$1"
	firewalld_do "$1"/*.xml
}

unload_firewalld() {
	unload_gate firewalld
	! runs_firewalld || firewalld_do
}

save_firewalld() {
	save_gate firewalld "$1" true
	for file in "$firewalld_policies"/cargoship_*; do
		[ -f "$1/${file##*/}" ] || rm -f "$file"
	done
	for file in "$1"/*.xml; do
		[ ! -f "$file" ] || write_file "$firewalld_policies/${file##*/}" 644 <"$file"
	done
}
