package problem

// What concerns the provider itself: its block, its state and its files.
var (
	ProviderUnknown = refusal("provider_unknown", "Provider block is not known yet", "",
		"The provider block depends on values that are only known after an apply. Apply those first.")
	LaterState        = refusal("later_state", "State was written by a later release", "", "Upgrade the provider.")
	Interrupted       = refusal("interrupted", "Reading the hosts was interrupted", "", "Run again.")
	HostsNotContacted = warning("hosts_not_contacted", "Hosts were not contacted", "", `Use drift_detection = "live" to read them.`)
	ReceiptUnwritable = refusal("receipt_unwritable", "Receipt cannot be written", "", "Correct the provider's receipt_path, or CARGOSHIP_RECEIPT_PATH.")
	ReceiptLost       = warning("receipt_lost", "Receipt was not written", "", "The run and its state are not affected.")
	NoControllerToAsk = refusal("no_controller_to_ask", "No controller to ask", "nodes", "Set it to the nodes attribute of a cargoship_cluster.")
	NoCredentials     = refusal("no_credentials", "No controller gave credentials", "nodes",
		"Take nodes and cluster_id from the same resource, or bring a controller back.")
	ImportFailed      = refusal("import_failed", "Cluster could not be imported", "", "Fix the cause, and import again.")
	RegistriesLeftOut = warning("registries_left_out", "Add the inventory's registries yourself", "",
		"Imported hosts keep their registry settings; hosts that you add need these.")
	Internal = refusal("internal", "Provider failed", "", "This is a fault in the provider. Please report it.")
)
