package problem

// What an engine cannot do with a configuration or a package.
var (
	EngineConfigUnusable = refusal("engine_config_unusable", "Engine configuration cannot be used", "engine_config", "Take the key out.")
	MisspeltEngineKey    = refusal("misspelt_engine_key", "Misspelt engine key", "engine_config", "Correct it, or take it out.")
	EngineKeyType        = refusal("engine_key_type", "Engine key has a value of the wrong type", "engine_config", "Correct it.")
	SecretInEngineConfig = refusal("secret_in_engine_config", "Secret in engine_config", "engine_config", "Move it to engine_config_wo.")
	SecretWouldShow      = refusal("secret_would_show", "kubeadm cannot keep engine_config_wo secret", "",
		"Put a secret in a file on the hosts, and name that file in engine_config. Move all other keys to engine_config.")
	ServersDisagree       = refusal("servers_disagree", "Servers disagree", "hosts.engine_config", "Set it in the cluster's engine_config only.")
	RegistryUnsupported   = refusal("registry_unsupported", "Registry cannot be set up", "registries", "Take it out.")
	KubernetesUnsupported = refusal("kubernetes_unsupported", "Kubernetes version not supported", "package", "Use v1.31 or later.")
	ChartCannotInstall    = refusal("chart_cannot_install", "Chart could not be installed", "package", "Bring that data in an image or a volume.")
	CannotChange          = refusal("cannot_change", "Setting cannot change on a live cluster", "engine_config", "Set it back, or build a new cluster.")

	UnknownEngineKey = warning("unknown_engine_key", "Unknown engine key", "engine_config",
		"Correct it, unless it is newer than this provider. Agents of k3s and RKE2 do not get it.").static()
	ServerKeyOnWorker = warning("server_key_on_worker", "Server key on a worker", "hosts.engine_config",
		"Set it for the cluster or a controller instead.").static()
	ReleaseUnknown = warning("release_unknown", "Release is not a supported one", "package",
		"Try it on a cluster that you can do without, or use a supported one.").static()
	EtcdUpgrade = warning("etcd_upgrade", "Upgrade moves to etcd 3.6", "package",
		"If this cluster ever lost a controller, upgrade to that release first.")
)

// What stands between a package and an adopted cluster.
var (
	Unmanageable = refusal("unmanageable", "Package cannot take the host over", "package",
		"Nothing was changed. Without package, the cluster stays as it runs.")
	UnaskedSetting = refusal("unasked_setting", "Package would change how the cluster behaves", "package",
		"To ask for it, repeat it in engine_config; to do without, give that key another value or null there.")
	RoomForOneController = refusal("room_for_one_controller", "Cluster has room for one controller", "hosts.role",
		"Make it a worker, or build a new cluster.")

	PolicyWithheld = warning("policy_withheld", "Package's policy is not switched on", "package", "To switch it on, set its flag in engine_config.")
)
