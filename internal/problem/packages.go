package problem

// Packages and versions.
var (
	NoPackageToInstall   = refusal("no_package_to_install", "No package to install from", "package", "Set package.")
	NoPackageToConfigure = refusal("no_package_to_configure", "No package to configure from", "package",
		"Set package, to the version that runs if nothing else is to change.")
	SettingsWait  = warning("settings_wait", "Settings wait for a package", "package", "Set package to have them applied.")
	BadPackage    = refusal("bad_package", "Package cannot be used", "package", "Correct its source, or fetch or build it again.")
	CachedPackage = warning("cached_package", "Package taken from the cache", "package", "Plan again once its source answers.").passing()
	Unrendered    = refusal("unrendered", "Package cannot be rendered", "values", "Correct values, or the package.")
	PackageValues = warning("package_values", "Package values", "values", "Compare values with those that package inspect shows.").static()
	OtherEngine   = refusal("other_engine", "Package is for another engine", "package",
		"Use a package of the cluster's engine, or build a new cluster.")
	Unsuited = refusal("unsuited", "Package does not suit the host", "hosts",
		"Correct the package, or use one for the host's architecture and package manager.")
	EngineIncomplete = refusal("engine_incomplete", "Package's engine could not run", "package", "Correct os.files in its distro.yaml, and build it again.")
	RepairFirst      = refusal("repair_first", "Host must be repaired first", "package",
		"Apply a package of the version that it has, which puts the files back and starts it. Upgrade after that.")
	HeldConfiguration = warning("held_configuration", "Held host keeps its configuration", "hosts.hold_version",
		"Changed settings reach it when hold_version is lifted.")
	KeepsUnits = warning("keeps_units", "Host keeps how its engine is started", "hosts",
		"To have the package's, remove the host and add it again.")
	Downgrade      = refusal("downgrade", "Downgrade refused", "package", "Use a package of that version or later.")
	PatchDowngrade = refusal("patch_downgrade", "Package is a downgrade", "package", "To go back to it, set allow_downgrade.")
	SkipsMinor     = refusal("skips_minor", "Upgrade skips a minor version", "package", "Apply a package of each minor version in turn.")
	KubeletAhead   = refusal("kubelet_ahead", "Kubelet would be newer than an API server", "hosts.hold_version",
		"Let it be upgraded, or set hold_version on those workers.")
	ServersApart = refusal("servers_apart", "API servers would be too far apart", "hosts.hold_version", "Let it be upgraded first.")
	KubeletSkew  = refusal("kubelet_skew", "Kubelet would be outside the supported skew", "hosts.hold_version", "Upgrade it first.")
)
