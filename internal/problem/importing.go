package problem

const importIDs = "An import ID is ssh://[user@]controller[:port], such as ssh://ops@192.0.2.11, " +
	"or the path of a cargoship inventory that ends in .yaml or .yml."

// What stops an import, and what it could not find out.
var (
	MalformedImportID   = refusal("malformed_import_id", "Malformed import ID", "", importIDs)
	InventoryUnreadable = refusal("inventory_unreadable", "Inventory cannot be read", "", importIDs)
	NoClusterToImport   = refusal("no_cluster_to_import", "No cluster to import", "", importIDs)
	CannotImport        = refusal("cannot_import", "Cluster has a setting that the provider cannot manage", "",
		"Nothing was imported. Run that host without it, or build a new cluster.")

	InventoryPartSkipped = warning("inventory_part_skipped", "Part of the inventory was not imported", "", "Check the configuration against the inventory.")
	InventoryOutOfDate   = warning("inventory_out_of_date", "Inventory is out of date", "hosts", "It was imported as it runs; configure it that way.")
	NodeNotInInventory   = warning("node_not_in_inventory", "Node is not in the inventory", "hosts", "Give it an entry in hosts.")
	ImportedPaused       = warning("imported_paused", "Host imported as paused", "hosts.state",
		`It is neither contacted nor changed until you correct its entry and take state = "paused" out.`)
	ManagedBefore = warning("managed_before", "Cluster was managed by this provider before", "package",
		"Restore the original configuration before you set package, or the plan will show them being taken away.")
	EndpointOnOtherPort = warning("endpoint_on_other_port", "Endpoint is on another port", "load_balancer", "Give clients that port yourself.")
	NoLoadBalancerFound = warning("no_load_balancer_found", "No load balancer was found", "load_balancer", "If there is a name for all controllers, use that.")
)

// What the first configuration after an import would take from a firewall.
var (
	ForgottenFirewall = refusal("forgotten_firewall", "Firewall settings were left out after the import", "hosts",
		"Put them back, from tofu state show, a configuration from -generate-config-out, or /var/lib/cargoship/prepared/firewall/kept on the host. "+
			"To take some away, first apply your other changes. "+
			"If there are none, spell out what is to remain, with [] for nothing, or set modify_firewall = false.")

	ImportedFirewallEdited = warning("imported_firewall_edited", "Imported firewall settings are taken away", "hosts", "To keep them, put them back first.")
)
