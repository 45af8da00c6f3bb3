package cluster

// Maintenance is work for every joined host, once for each ID.
type Maintenance struct {
	ID string
	// Command is shell, and empty if there is none.
	Command string
	Reboot  Reboot
}

// Reboot says when maintenance reboots a host.
type Reboot string

// The values of Reboot.
const (
	RebootIfRequired Reboot = "if_required"
	RebootAlways     Reboot = "always"
	RebootNever      Reboot = "never"
)
