package kubeadm

import (
	_ "embed"
	"maps"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/fields"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/yamldoc"
)

// knownMinor is the last version of Kubernetes whose fields are all in the tables.
const knownMinor = 37

var (
	//go:embed cluster_fields.txt
	clusterTable string
	//go:embed kubelet_fields.txt
	kubeletTable string
	//go:embed proxy_fields.txt
	proxyTable string

	clusterFields, kubeletFields, proxyFields = fields.Parse(clusterTable), fields.Parse(kubeletTable), fields.Parse(proxyTable)
)

// faultsOf judges one layer of the engine's configuration.
func faultsOf(layer yamldoc.Map) []fields.Fault {
	if len(layer) == 0 {
		return nil
	}
	rest := maps.Clone(layer)
	delete(rest, kubeletKey) // Check says what that takes
	delete(rest, proxyKey)
	_, faults := clusterFields.Read(rest)
	under := func(key string, table *fields.Field) {
		_, found := table.Read(section(layer, key))
		for _, f := range found {
			f.Path = key + "." + f.Path
			faults = append(faults, f)
		}
	}
	under(kubeletKey, kubeletFields)
	under(proxyKey, proxyFields)
	if layer[proxyKey] != nil && section(layer, proxyKey) == nil {
		faults = append(faults, fields.Fault{Path: proxyKey, Wants: proxyFields.Type})
	}
	return faults
}

// packageFaults are those in a package's own settings.
func packageFaults(n distro.Node) []fields.Fault {
	if n.Package == nil {
		return nil
	}
	return faultsOf(yamldoc.Merge(n.Package.Engine.Config, yamldoc.Map{kubeletKey: n.Package.Engine.Kubelet}))
}

// checkFields refuses what kubeadm would fail on, or pass over in silence.
func checkFields(n distro.Node) (problems problem.List) {
	judge := func(attribute, host string, faults []fields.Fault) {
		for _, f := range faults {
			p := distro.WrongType(f.Path, f.Wants)
			if f.Wants == "" {
				// A package that is built cannot be corrected, and its unknown keys do no harm.
				p = distro.UnknownKey(f.Path, f.Nearest, "kubeadm", n.Version.Minor <= knownMinor && attribute != "package")
			} else if strings.HasSuffix(f.Path, ".extraArgs") {
				p = p.Advising(`Write it as [{name: v, value: "2"}].`)
			}
			if host != "" {
				p.Hosts = []string{host}
			}
			problems.Add(p.At(attribute))
		}
	}
	problems = n.ForAllHosts(func() problem.List {
		judge("package", "", packageFaults(n))
		judge("engine_config", "", faultsOf(n.Spec.EngineConfig))
		judge("", "", faultsOf(n.Spec.SecretEngineConfig))
		return problems
	})
	judge("hosts.engine_config", n.Host.Key, faultsOf(n.Host.EngineConfig))
	return problems
}
