package problem

// What is in the way of a host's kernel settings, environment and security policies.
var (
	SwapOn = refusal("swap_on", "Swap would stop the kubelet", "hosts",
		"Run swapoff -a and take it out of /etc/fstab, or allow it: on kubeadm with kubelet: {failSwapOn: false} in engine_config.")
	SELinuxToolMissing = refusal("selinux_tool_missing", "SELinux tool is missing", "hosts", "Install the OS package that has it.")
	FapolicydUnusable  = refusal("fapolicyd_unusable", "fapolicyd cannot take rules", "hosts",
		"Install version 1.1 or later of the OS package fapolicyd, move the host's rules there, and remove /etc/fapolicyd/fapolicyd.rules.")

	KernelLacksSetting      = warning("kernel_lacks_setting", "Kernel lacks a setting", "package", "That is tried again at each boot, and is not drift.")
	VariableOverridden      = warning("variable_overridden", "Package overrides a variable", "hosts.environment", "Take it out of one of them.")
	ClusterProxied          = warning("cluster_proxied", "Cluster traffic would go through the proxy", "hosts.environment", "Add it, and the nodes' addresses.")
	SELinuxModuleOverridden = warning("selinux_module_overridden", "SELinux module is overridden", "package", "Remove it, or raise the package's priority.")
	FapolicydMayBlock       = warning("fapolicyd_may_block", "fapolicyd may block a program", "package", "Allow it by dir or sha256hash in os.fapolicyd.")
)

// What a host's firewall cannot do, or would do unasked.
var (
	FirewallCutsOffSSH = refusal("firewall_cuts_off_ssh", "Firewall rule would cut off SSH", "hosts.firewall_rules",
		"Narrow the rule, or add that address to trusted_sources.")
	FirewallRuleInvalid = refusal("firewall_rule_invalid", "Invalid firewall rule", "hosts.firewall_rules", "Correct the rule, or take it out.")
	FirewallNeedsNft    = refusal("firewall_needs_nft", "Firewall needs nft", "hosts", "Install the OS package nftables there. Its service can stay off.")
	FirewalldTooOld     = refusal("firewalld_too_old", "firewalld is too old", "hosts", "Upgrade it, or turn modify_firewall off.")

	FirewallLeft = warning("firewall_left", "Firewall is left as it is", "modify_firewall",
		"That takes package, or for an adopted cluster a controller that answers.")
	NodePortsClose = warning("node_ports_close", "NodePorts and host ports will close", "hosts.ports",
		"Add those that you serve, such as an ingress controller's, first.")
	FirewallNotRunning = warning("firewall_not_running", "Firewall rules are not in force", "hosts.firewall_rules",
		"Start nftables, ufw or firewalld there, and apply.")
	FirewallInTheWay = warning("firewall_in_the_way", "A firewall may be in the way", "modify_firewall",
		"Set modify_firewall = true, or open those yourself.").passing()
	FirewallMayDrop = warning("firewall_may_drop", "Firewall may still drop cluster traffic", "hosts",
		"Accept the nodes and the pod and service ranges there, or move the rules to an input, forward or output chain that nftables.service loads.")
)
