package problem

// Keeping the API up.
var (
	NoControllerServes = refusal("no_controller_serves", "No controller serves the cluster", "hosts",
		"Bring a controller back and plan again. "+quorumGuide)
	SeveralControllersReplaced = refusal("several_controllers_replaced", "Several controllers would be replaced", "hosts",
		"Replace one in each apply; if their machines are gone, mark all but one as lost. "+quorumGuide)
	NoQuorum      = refusal("no_quorum", "etcd has no quorum", "hosts", quorumGuide)
	WithoutQuorum = refusal("without_quorum", "etcd would be without quorum", "hosts",
		"Bring those back, or keep this controller. "+quorumGuide)
	LosesQuorum = refusal("loses_quorum", "etcd would lose its quorum", "hosts", "Mark a member that is gone for good as lost.")
	JoinFirst   = refusal("join_first", "Bring the replaced controller back first", "hosts",
		"Apply once with the package and the settings that the cluster runs, and then change them.")
	StartFirst = refusal("start_first", "Start the stopped controllers first", "hosts",
		`Apply once without the change that restarts it, or with state = "paused" on the controllers that run.`)
	APIInterrupted = warning("api_interrupted", "The API will be interrupted", "hosts",
		"Running pods go on. Three controllers avoid it.")
	BudgetBlocks = warning("budget_blocks", "A disruption budget allows no eviction", "drain",
		"Add replicas or relax it, or set drain.enabled = false.")
	PodBlocksDrain = refusal("pod_blocks_drain", "A pod would stop a drain", "drain",
		"Delete it or move it yourself, or allow its eviction with that setting.")
	NotBack = refusal("not_back", "A host has not come back", "hosts.state",
		`Maintenance does not go on to others meanwhile. Bring it back, or give it state = "paused" or "lost".`)
	NoKeepalived = refusal("no_keepalived", "virtual_ip needs keepalived", "virtual_ip",
		"Install the system's keepalived on each controller, or carry it in the package's os.files. Its own service can stay off.")
	BadVirtualIP = refusal("bad_virtual_ip", "virtual_ip cannot be held", "virtual_ip",
		"Choose an address that nothing uses, on a network that all controllers are on.")
	CertificatesExpire = warning("certificates_expire", "Certificates expire soon", "hosts",
		"A plan within 30 days of that renews them, with a restart.")
)

const quorumGuide = `If etcd has lost its quorum for good, give the controllers that are gone state = "lost", ` +
	`and set restore = { from_host = "<a survivor's key>" }. See the provider's guide docs/guides/recovery.md.`
