package problem

// Removing hosts, objects and whole clusters.
var (
	HostDeleted = refusal("host_deleted", "Host removed from the configuration but still in the cluster", "hosts",
		`To remove the machine, restore its entry with state = "absent" and apply. If the machine is gone, use state = "lost". `+
			"To leave it be, set allow_unmanaged_nodes.")
	UnmanagedNodes = warning("unmanaged_nodes", "Cluster has unmanaged nodes", "allow_unmanaged_nodes",
		"allow_unmanaged_nodes is set, so they are left alone.").passing()
	UnmatchedNodes = warning("unmatched_nodes", "Cluster has nodes that no entry is known to match", "hosts",
		"A host whose address is not known yet may match. Apply checks again, and stops before any change if none does.").passing()
	CannotBeRemoved = warning("cannot_be_removed", "Host cannot be removed", "hosts.state",
		`It is removed by the next plan that reaches it. If its machine is gone, set state = "lost".`)
	EveryHostLeaves = refusal("every_host_leaves", "Every host would be removed", "hosts",
		`Apply on_destroy = "uninstall", and destroy the resource.`)
	NoControllerStays = refusal("no_controller_stays", "No controller stays to carry out the removal", "hosts.state",
		"Bring one back, or keep this host. "+quorumGuide)
	NothingToRemove = warning("nothing_to_remove", "Nothing to remove", "hosts.state", "Correct its entry, or delete it.")
	NotLost         = refusal("not_lost", "Host is not lost", "hosts.state",
		`If the machine is up, give its address with state = "absent". If it has just gone, plan again in a minute.`)
	IsEndpoint = refusal("is_endpoint", "Host is the cluster's endpoint", "hosts.state",
		"Point load_balancer elsewhere first, where the engine allows that.")
	SeveralControllersLeave = refusal("several_controllers_leave", "Several controllers would be removed", "hosts",
		"Remove one in each apply, and leave the others present.")
	DataUnlisted = refusal("data_unlisted", "Cluster's data could not be listed", "hosts",
		"Plan again; if the API is down, first apply without this change to bring it back.")
	OnlyCopy = refusal("only_copy", "Host holds the only copy of a volume", "hosts.state",
		"Move that data and delete the claims, or keep this host.")
	VolumesGone = warning("volumes_gone", "Volumes are gone with their host", "hosts.state",
		"Their pods cannot start until you restore them.")
	DataObjectsStay = warning("data_objects_stay", "Objects that hold data stay", "manifests",
		"They stay in the cluster, with all that they hold, until you delete them with kubectl.")
	WouldDeleteData = refusal("would_delete_data", "Deleting an object would delete data", "manifests",
		"Put it back. To give that data up, delete the object yourself with kubectl, and plan again.")
	LeftAlone       = warning("left_alone", "Host left alone", "hosts", "If it still exists, the engine is still installed on it.")
	NoneToUninstall = refusal("none_to_uninstall", "No host could be uninstalled", "hosts",
		`No host answered, so the cluster stays in state. Destroy again once they do, or apply on_destroy = "forget" first if they are gone.`)
	DestroyRefused = refusal("destroy_refused", "Destroy refused", "",
		"If its block was deleted or renamed by mistake, restore it or add a moved block. "+
			`To let it go, first apply on_destroy = "uninstall" to wipe its hosts, or on_destroy = "forget" to leave it running.`)
	DestroyWipes = warning("destroy_wipes", "A destroy will wipe the cluster", "on_destroy",
		`Unless that is meant, leave on_destroy at "refuse".`).static()
	ReplacementRefused = refusal("replacement_refused", "Replacement refused", "",
		"If the resource is tainted, untaint it. To start afresh, destroy it in a run of its own.")
)
