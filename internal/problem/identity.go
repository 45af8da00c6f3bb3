package problem

// Who is who: entries, machines and Nodes.
var (
	Unobserved = warning("unobserved", "Host could not be observed", "hosts.address",
		"It is not compared and not changed. The next plan that reaches it catches it up.")
	NeededHostUnobserved = refusal("needed_host_unobserved", "Needed host could not be observed", "hosts.address",
		"Fix that and apply again.")
	NewHostUnobserved = warning("new_host_unobserved", "New host could not be observed", "hosts.address",
		"Apply waits for it, and checks it before changing any host.")
	OtherCluster = refusal("other_cluster", "Host belongs to another cluster", "hosts.address",
		"Correct its address, or remove the machine from that cluster first.")
	ClusterExists = refusal("cluster_exists", "Cluster already exists", "hosts.address",
		"To manage it from this state, import it with the ID ssh://<a controller's address>. "+
			`To start afresh, first destroy it with on_destroy = "uninstall" from the state that holds it.`)
	ClusterGone = refusal("cluster_gone", "Cluster is gone", "hosts",
		`Check their addresses. To rebuild it on them from a backup, set restore = { from = "<backup>" }. `+
			`To start a new cluster on them, first take this resource out of state with "tofu state rm".`)
	OtherNode = refusal("other_node", "Host reaches another node", "hosts.address",
		`Correct its address, or use state = "lost" if its machine is gone. To give a key to another machine, first rename it and apply.`)
	SameMachine = refusal("same_machine", "Two entries are the same machine or node", "hosts.address",
		"If they are one machine, keep one entry. If they are two, tell them apart with hostname or private_address.")
	NameTaken   = refusal("name_taken", "Node name is taken", "hosts.hostname", "Correct its address, or give it another hostname.")
	RoleChanged = refusal("role_changed", "A joined host's role cannot change", "hosts.role",
		"Set role back; to change it, remove the host from the cluster and add it again.")
	PrivateAddressChanged = refusal("private_address_changed", "A joined host's private address cannot change", "hosts.private_address",
		"Set it back; to move it, remove the host from the cluster and add it again.")
	KeepsName = warning("keeps_name", "A joined host keeps its name", "hosts.hostname",
		"The new hostname applies if it ever joins afresh.")
	NoLongerMember = refusal("no_longer_member", "Controller is no longer an etcd member", "hosts.state",
		`Apply state = "absent" to wipe it, then "present" to join it again.`)
	LostCredentials = refusal("lost_credentials", "Controller has lost its credentials", "hosts.state",
		"Restore the credentials, or remove the host from the cluster and add it again.")
	RejoinsLater    = warning("rejoins_later", "Host rejoins in the next apply", "hosts", "Apply again after this run.")
	ReplacedRunning = refusal("replaced_running", "Replaced machine is still running", "hosts.instance_id",
		`Keep that machine's entry, with state = "absent", to drain and wipe it, and give the new one a key of its own. `+
			"If it has just gone, plan again in a minute.")
	ReplacedMayRun = warning("replaced_may_run", "Replaced machine may still be running", "hosts.instance_id",
		"Apply waits for that to end, and stops before any change if it does not.").passing()
	NodesUnlisted = warning("nodes_unlisted", "Nodes could not be listed", "", "Plan again once a controller serves.")
)
