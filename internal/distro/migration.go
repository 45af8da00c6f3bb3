package distro

// Movable is a setting that a restart alone cannot change, although a person
// who moves the data behind it can.
type Movable struct {
	// Program takes Key as a flag. It is empty for a key of the engine's own.
	Program, Key string
	Default      string
	// Harm completes "which would", and Procedure is how a person avoids it.
	Harm, Procedure string
}

// Name is what records and messages call the setting.
func (m Movable) Name() string {
	if m.Program == "" {
		return m.Key
	}
	return m.Program + " --" + m.Key
}

// Migration is a Movable on one host.
type Migration struct {
	Movable
	// Running is its value by the host's files, and Next by those that it is to get.
	Running, Next string
}

// MovableFlags are those of the control plane, whichever engine starts it.
func MovableFlags() []Movable {
	const (
		server, manager = "kube-apiserver", "kube-controller-manager"

		hidden, copyData = "leave the cluster without its objects", "move the data"
		ranges, renumber = "put the cluster at odds with the addresses that it has given out", "renumber the cluster"
	)
	return []Movable{
		{server, "encryption-provider-config", "", "make Secrets unreadable", "follow Kubernetes's steps for encrypting or decrypting data at rest"},
		{server, "etcd-prefix", "/registry", hidden, copyData},
		{server, "etcd-servers", "", hidden, copyData},
		{server, "etcd-servers-overrides", "", hidden, copyData},
		{server, "service-cluster-ip-range", "", ranges, renumber},
		{manager, "cluster-cidr", "", ranges, renumber},
		{manager, "node-cidr-mask-size", "24", ranges, renumber},
		{manager, "node-cidr-mask-size-ipv4", "24", ranges, renumber},
		{manager, "node-cidr-mask-size-ipv6", "64", ranges, renumber},
		{"etcd", "data-dir", "", hidden, copyData},
		{"etcd", "wal-dir", "", hidden, copyData},
	}
}
