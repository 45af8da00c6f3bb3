package problem

// Machines that cannot be nodes.
var (
	NoSystemd        = refusal("no_systemd", "Host does not run systemd", "hosts", "Use an operating system that boots with systemd.")
	NoUsableName     = refusal("no_usable_name", "Host has no usable name", "hosts.hostname", "Set hostname on this host.")
	NoPrivateAddress = refusal("no_private_address", "Host has no private address", "hosts.private_address",
		"Set private_address, or correct private_interface.")
	WrongPrivateAddress = refusal("wrong_private_address", "Host does not have its private address", "hosts.private_address",
		"Correct private_address.")
	AddressAmbiguous = refusal("address_ambiguous", "Host has several private addresses", "hosts.private_address",
		"Set private_address or private_interface.")
	AddressGuessed = warning("address_guessed", "Host is on several networks", "hosts.private_address",
		"Set private_address or private_interface to say which is the cluster's. It cannot change once the host has joined.").passing()
	EndpointOnLoopback = refusal("endpoint_on_loopback", "Controller is reached through a forwarded port", "load_balancer",
		"Set load_balancer to an address that the hosts have for it.")
	WrongFamily = refusal("wrong_family", "Host's addresses do not suit the cluster's ranges", "hosts.private_address",
		"Give it such an address, or set the ranges in engine_config to the families that it has.")
	NoRoute = refusal("no_route", "Host has no route to Services", "hosts",
		"Add a default route, or one for the service range. In an air gap its gateway need not exist.")
	PodsOnOtherNetwork = refusal("pods_on_other_network", "Pod traffic would take another network", "hosts.private_address",
		"Tell the network plugin its interface.")
	LacksPrerequisite = refusal("lacks_prerequisite", "Host lacks what the engine needs", "hosts", "Install it, or bring it in the package.")
	CloudSetupOn      = refusal("cloud_setup_on", "nm-cloud-setup is enabled", "hosts",
		"Run systemctl disable --now nm-cloud-setup.service nm-cloud-setup.timer, and reboot.")
	NoBridgeFilter = refusal("no_bridge_filter", "Kernel lacks br_netfilter", "hosts",
		"Install the modules of the running kernel, such as linux-modules-extra or kernel-modules-extra, or boot the kernel that has them.")
	CgroupV1 = refusal("cgroup_v1", "Host uses cgroup v1", "hosts",
		"Boot it with systemd.unified_cgroup_hierarchy=1. Or set kubelet: {failCgroupV1: false} in engine_config, "+
			"with SystemVerification in the package's ignorePreflightErrors.")
	KubeletFlagGone = refusal("kubelet_flag_gone", "Kubelet has a flag that the new version rejects", "hosts", "Take it out of that file.")
	EtcdJump        = refusal("etcd_jump", "etcd cannot make that move", "package",
		"First apply a package of the running Kubernetes minor version with a later etcd.")
	ImagesOutOfReach = refusal("images_out_of_reach", "Host would miss the new images", "hosts",
		"Upgrade when it can be reached, or stop it. In place of paused, hold_version = true sends it the images and restarts nothing.")
	AddOnRemoved   = warning("add_on_removed", "An add-on will be deleted", "engine_config", "Have its replacement running first.").static()
	WrongClock     = refusal("wrong_clock", "Host's clock is wrong", "hosts", "Synchronise them, with NTP for example.").passing()
	NoExec         = refusal("no_exec", "Filesystem is mounted noexec", "hosts", "Mount it without noexec.")
	ReadOnly       = refusal("read_only", "Filesystem is read-only", "hosts", "Make it writable, or build the package with other targets.")
	PortTaken      = refusal("port_taken", "Port is taken", "hosts", `Stop the program that has it, which "ss -ltnp" names, or use another machine.`)
	Leftovers      = refusal("leftovers", "Host has leftovers of an earlier install", "hosts", "Delete that, or start from a clean machine.")
	FilesDisplaced = warning("files_displaced", "Files on the host will be replaced", "hosts",
		"Copies are kept under /var/lib/cargoship/displaced, and an uninstall puts them back.")
	NoSpace = refusal("no_space", "Not enough disk space", "hosts", "Free some space, or grow it.")
)
