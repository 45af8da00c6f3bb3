package problem

// What is wrong with a configuration, before any host is asked.
var (
	InvalidValue   = refusal("invalid_value", "Invalid value", "", "Correct it.")
	MissingAddress = refusal("missing_address", "Missing address", "hosts.address",
		`Only a host that is "lost", or whose removal has finished, can do without.`)
	UndefinedProfile  = refusal("undefined_profile", "Undefined profile", "hosts.profile", "Define it, or correct the name.")
	DuplicateHost     = refusal("duplicate_host", "Two entries name one machine", "hosts.address", "Each entry must be a machine of its own.")
	DuplicateManifest = refusal("duplicate_manifest", "Duplicate manifest", "manifests", "Rename one of them.")
	DuplicateTaint    = refusal("duplicate_taint", "Duplicate taint", "hosts.node_taints", "Keep one of them.")
	ManifestRejected  = refusal("manifest_rejected", "The API would reject a manifest", "manifests", "Correct the object.")
	ManifestDoubted   = warning("manifest_doubted", "The API would reject a manifest as things stand", "manifests",
		"Correct the object, unless this apply brings what it needs.").passing()
	ProfileCancelled = warning("profile_cancelled", "Host cancels a setting of its profile", "hosts",
		"To take the profile's, leave the attribute out or make it null. If the host is to have none, give it another profile.").static()
	NoController   = refusal("no_controller", "No controller", "hosts", `To take the whole cluster down, destroy it with on_destroy = "uninstall".`)
	NoLoadBalancer = refusal("no_load_balancer", "Several controllers need a load balancer", "load_balancer",
		"Set load_balancer to a name or address that reaches any of them on port 6443, or virtual_ip to a free address on their network.")
	FirewallUnmanaged  = refusal("firewall_unmanaged", "Firewall settings would have no effect", "modify_firewall", "Set that, or take them out.")
	NoMirror           = refusal("no_mirror", "Registry has no mirror", "registries", "Give it mirrors.")
	RegistriesDisagree = refusal("registries_disagree", "Registries disagree", "registries", "Make them the same.")
	LoginInURL         = refusal("login_in_url", "Credentials in a package URL", "package",
		"Take USER:PASSWORD@ or the query out of it, and give that in the provider's package_credentials, which also takes query. "+
			"For an oci:// reference, use docker login instead.")
	InvalidCredentials = refusal("invalid_credentials", "Invalid package credentials", "", "Correct package_credentials, or CARGOSHIP_PACKAGE_CREDENTIALS.")
	UnknownMode        = refusal("unknown_mode", "Unknown drift detection", "", `Set it to "live" or "manifest".`)
	UnknownEngine      = refusal("unknown_engine", "Engine is not known", "package", "Use a package of k3s, rke2 or upstream, or upgrade the provider.")
)
