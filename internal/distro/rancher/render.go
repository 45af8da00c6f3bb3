package rancher

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	registriesFile = "registries.yaml"

	// The manifests directory is the engine's. Each of these names the files we
	// write there, with * for the name, and is also the glob that prunes them.
	overrideFiles = "*-config.yaml"
	ownFiles      = "cargoship-*.yaml"
)

func (d Distro) manifestFile(n distro.Node, pattern, name string) string {
	return path.Join(d.dataDir(n), "server/manifests", strings.Replace(pattern, "*", name, 1))
}

// ManifestPath implements distro.Distro.
func (d Distro) ManifestPath(n distro.Node, name string) string {
	return d.manifestFile(n, ownFiles, name)
}

// Prunable implements distro.Distro.
func (Distro) Prunable(manifest string) bool {
	return matches(overrideFiles, path.Base(manifest)) || matches(ownFiles, path.Base(manifest))
}

// Watches implements distro.Distro.
func (d Distro) Watches(n distro.Node, file string) bool {
	return strings.HasPrefix(file, path.Join(d.dataDir(n), "server/manifests")+"/") && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file))
}

// renderOwn adds the configuration of a host that we install.
func (d Distro) renderOwn(out *distro.Rendering, n distro.Node) {
	ours := d.renderConfig(out, n)
	out.Last().Keys = slices.Sorted(maps.Keys(ours))
	if n.Host.Role.IsController() {
		out.Last().Inert = []string{"server", "cluster-init"} // a member does not read them again
	}
	if restated := d.overridden(ours, n); len(restated) > 0 {
		out.YAML(d.etc("config.yaml.d/"+lastWord), restated)
		out.Last().Keys = slices.Sorted(maps.Keys(restated))
	}
	if base := d.base(n); len(base) > 0 {
		out.YAML(d.originalFile(), base.document(slices.Collect(maps.Keys(base))...))
	}
}

// renderConfig adds config.yaml, and returns the keys in it that are ours.
func (d Distro) renderConfig(out *distro.Rendering, n distro.Node) yamldoc.Map {
	file := d.etc("config.yaml")
	content := n.Facts.Files[file].Content
	if !n.Host.Role.IsController() {
		// Most workers have just what a new one would get, and then there is nothing to carry over.
		var fresh distro.Rendering
		ours := d.config(n, nil)
		if fresh.YAML(file, ours); content == nil || bytes.Equal(content, fresh.Last().Content) {
			out.Add(*fresh.Last(), fresh.Err)
			return ours
		}
	}
	have, _ := yamldoc.Parse(content) // unreadable is as good as missing
	ours := d.config(n, have)
	out.YAML(file, d.withTheirs(ours, have, n))
	return ours
}

// Render implements distro.Distro.
func (d Distro) Render(n distro.Node) ([]distro.File, error) {
	var out distro.Rendering
	if n.Facts.Adopted() {
		d.renderAdopted(&out, n)
	} else {
		d.renderOwn(&out, n)
	}
	switch {
	case len(n.Spec.Registries) == 0:
	case n.Facts.Adopted():
		keepRegistries(&out, d.etc(registriesFile), registriesOf(n.Spec.Registries), n.Facts)
	default:
		out.YAML(d.etc(registriesFile), registriesOf(n.Spec.Registries))
	}
	if !n.Host.Role.IsController() {
		return out.Files, out.Err
	}
	out.Policies(n, d.etc(""), func(file string) bool { return d.usesPolicy(n, file) })
	d.renderCharts(&out, n)
	return out.Files, out.Err
}

type registries struct {
	Configs map[string]registryConfig `yaml:"configs,omitempty"`
	Mirrors map[string]mirror         `yaml:"mirrors,omitempty"`
}

type mirror struct {
	Endpoint []string          `yaml:"endpoint,omitempty"`
	Rewrite  map[string]string `yaml:"rewrite,omitempty"`
}

type registryConfig struct {
	Auth struct {
		Auth          string `yaml:"auth,omitempty"`
		IdentityToken string `yaml:"identity_token,omitempty"`
	} `yaml:"auth,omitempty"`
	TLS struct {
		CAFile             string `yaml:"ca_file,omitempty"`
		CertFile           string `yaml:"cert_file,omitempty"`
		KeyFile            string `yaml:"key_file,omitempty"`
		InsecureSkipVerify bool   `yaml:"insecure_skip_verify,omitempty"`
	} `yaml:"tls,omitempty"`
}

func registriesOf(list []cluster.Registry) registries {
	out := registries{map[string]registryConfig{}, map[string]mirror{}}
	for _, r := range list {
		m := mirror{Rewrite: r.Rewrite}
		for _, endpoint := range r.Endpoints() {
			if len(r.Mirrors) > 0 {
				m.Endpoint = append(m.Endpoint, endpoint.String())
			}
			var c registryConfig
			a := r.Access
			c.Auth.Auth, c.Auth.IdentityToken = a.BasicAuth(), a.Token
			c.TLS.CertFile, c.TLS.KeyFile, c.TLS.InsecureSkipVerify = a.CertFile, a.KeyFile, a.InsecureSkipVerify
			if a.CA != "" {
				c.TLS.CAFile = distro.CAPath(endpoint)
			}
			if c != (registryConfig{}) {
				out.Configs[endpoint.Host] = c
			}
		}
		out.Mirrors[r.Name] = m
	}
	return out
}
