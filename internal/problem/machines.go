package problem

// Machines that cannot be nodes.
var (
	NoSystemd        = refusal("no_systemd", "Host does not run systemd", "hosts", "Use an operating system that boots with systemd.")
	NoUsableName     = refusal("no_usable_name", "Host has no usable name", "hosts.hostname", "Set hostname on this host.")
	NoPrivateAddress = refusal("no_private_address", "Host has no private address", "hosts.private_address",
		"Set private_address, or correct private_interface.")
	WrongPrivateAddress = refusal("wrong_private_address", "Host does not have its private address", "hosts.private_address",
		"Correct private_address.")
	WrongClock     = refusal("wrong_clock", "Host's clock is wrong", "hosts", "Synchronise them, with NTP for example.").passing()
	NoExec         = refusal("no_exec", "Filesystem is mounted noexec", "hosts", "Mount it without noexec.")
	ReadOnly       = refusal("read_only", "Filesystem is read-only", "hosts", "Make it writable, or build the package with other targets.")
	PortTaken      = refusal("port_taken", "Port is taken", "hosts", `Stop the program that has it, which "ss -ltnp" names, or use another machine.`)
	Leftovers      = refusal("leftovers", "Host has leftovers of an earlier install", "hosts", "Delete that, or start from a clean machine.")
	FilesDisplaced = warning("files_displaced", "Files on the host will be replaced", "hosts",
		"Copies are kept under /var/lib/cargoship/displaced, and an uninstall puts them back.")
	NoSpace = refusal("no_space", "Not enough disk space", "hosts", "Free some space, or grow it.")
)
