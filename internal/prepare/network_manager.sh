# shellcheck shell=sh disable=SC2154
# A reload reads the settings again, and takes no connection down.

apply_network_manager() {
	use_state network_manager
	write_private "$state/written"
	write_file "$unmanaged_file" 644 <"$state/written"
	reload_network_manager
}

undo_network_manager() {
	use_state network_manager
	rm -f "$unmanaged_file"
	reload_network_manager
	drop_state
}

reload_network_manager() { ! systemctl -q is-active NetworkManager || systemctl reload NetworkManager; }
