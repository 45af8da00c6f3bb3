package problem

// Keeping an apply to what was reviewed.
var (
	HostChanged    = refusal("host_changed", "Host changed since the last refresh", "hosts", "Plan again.")
	WentSilent     = warning("went_silent", "Host went silent after the plan", "hosts.address", "It has no step, so the apply goes on without it.").passing()
	PackageChanged = refusal("package_changed", "Package changed since the last refresh", "package",
		"Plan again, without -refresh=false.")
	HostsNotCompared = warning("hosts_not_compared", "Hosts were not compared", "",
		`Plan with drift_detection = "live" to see what is on the hosts now.`)
	UnreviewedDependency = refusal("unreviewed_dependency", "Plan depends on a step that was not in it", "hosts",
		`Plan again with drift_detection = "live".`)
	StepAdded     = warning("step_added", "Step added to the plan", "hosts", `A plan with drift_detection = "live" would have shown it.`)
	DriftLeft     = warning("drift_left", "Drift outside the plan", "hosts", `A plan with drift_detection = "live" shows and repairs it.`)
	OnlyOnDestroy = warning("only_on_destroy", "Only on_destroy changes", "on_destroy",
		"Plan again after applying it to see whether they need anything.")
)
