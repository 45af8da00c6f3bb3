// Package rancher runs k3s and RKE2, which share their code and most of their ways.
package rancher

import (
	_ "embed"
	"net/url"
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/survey"
)

var (
	//go:embed detect.sh
	detection string
	//go:embed actions.sh
	actions string
	//go:embed restore.sh
	restoreActions string
)

// Distro is k3s or RKE2.
type Distro struct {
	product        string
	supervisorPort string
}

var _ distro.Distro = Distro{}

// K3s returns the engine of packages whose type is "k3s".
func K3s() Distro { return Distro{"k3s", "6443"} }

// RKE2 returns the engine of packages whose type is "rke2".
func RKE2() Distro { return Distro{"rke2", "9345"} }

// Name implements distro.Distro.
func (d Distro) Name() string { return d.product }

// Detection implements distro.Distro.
func (Distro) Detection() string { return detection }

// Actions implements distro.Distro.
func (Distro) Actions() string { return actions + restoreActions }

func (d Distro) isK3s() bool { return d == K3s() }
func (d Distro) etc(name string) string {
	return strings.TrimSuffix("/etc/rancher/"+d.product+"/"+name, "/")
}
func (d Distro) defaultDataDir() string { return "/var/lib/rancher/" + d.product }

func (d Distro) dataDir(n distro.Node) string {
	if n.Facts != nil && n.Facts.Engine.Joined && n.Facts.Engine.DataDir != "" {
		return path.Clean(n.Facts.Engine.DataDir)
	}
	if dir, ok := d.declared(n, n.Host)["data-dir"].(string); ok {
		return path.Clean(dir)
	}
	return d.defaultDataDir()
}

// Relocate implements distro.Distro. A package addresses the default directories.
func (d Distro) Relocate(n distro.Node, target string) string {
	// /usr/bin is the package manager's.
	program, ok := strings.CutPrefix(target, "/usr/local/bin/"+d.product)
	if ok && n.Facts.Adopted() && n.Facts.Engine.Binary != "" && path.Dir(n.Facts.Engine.Binary) != "/usr/bin" {
		return n.Facts.Engine.Binary + program
	}
	if rest, inside := strings.CutPrefix(target, d.defaultDataDir()+"/"); inside {
		return path.Join(d.dataDir(n), rest)
	}
	return target
}

// Directories implements distro.Distro. A data directory of the user's choice
// may hold other things, so only the engine's parts of it are its own.
func (d Distro) Directories(n distro.Node) distro.Directories {
	data := d.dataDir(n)
	return distro.Directories{
		Own: []string{
			data + "/agent", data + "/server", data + "/server/db", data + "/data", d.defaultDataDir(), d.etc(""),
			"/etc/rancher/node", "/var/lib/kubelet", "/run/k3s", "/var/log/pods", "/var/log/containers",
		},
		Shared: []string{
			data, "/etc/cni", "/opt/cni", "/var/lib/cni", "/usr/libexec/kubernetes", "/run/flannel", "/var/lib/calico", "/var/log/calico", "/run/calico",
		},
		Volumes: []string{data + "/storage", d.defaultDataDir() + "/storage"},
	}
}

// A side is the engine's word for a host's role.
type side string

const serverSide, agentSide side = "server", "agent"

func sideOf(n distro.Node) side {
	if n.Host.Role.IsController() {
		return serverSide
	}
	return agentSide
}

// Describe implements distro.Distro.
func (d Distro) Describe(h *survey.Host) distro.Description {
	s := d.running(h)
	out := distro.Description{Name: d.product, Unsupported: s.unmanageable()}
	if h.Engine.Controller {
		// The first name beyond its own is most likely the shared one.
		if i := slices.IndexFunc(s["tls-san"], func(name string) bool {
			return cluster.CheckServerName(name) == nil && !h.Has(name) && !strings.EqualFold(name, h.Engine.NodeName)
		}); i >= 0 {
			out.Endpoint = s["tls-san"][i]
		}
	} else if server, err := url.Parse(s.text("server")); err == nil {
		if out.Endpoint = server.Host; server.Port() == d.supervisorPort {
			out.Endpoint = server.Hostname()
		}
	}
	return out
}
