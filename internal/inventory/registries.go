package inventory

import (
	"errors"
	"regexp"

	"terraform-provider-cargoship/internal/cluster"
)

func (r *reader) registries(n *node) []cluster.Registry {
	var registries []cluster.Registry
	named, access := map[string]bool{}, map[string]cluster.RegistryAccess{}
	for _, item := range list(n, r.leaveOut) {
		registry, ok := r.registry(item)
		if !ok {
			continue
		}
		server := registry.Endpoints()[0].Host
		if named[registry.Name] {
			r.leaveOut(item, "an earlier registry has the same name")
		} else if other, shared := access[server]; shared && other != registry.Access {
			r.leaveOut(item, "an earlier registry uses the same server with other TLS settings, and a server has only one set")
		} else {
			named[registry.Name], access[server] = true, registry.Access
			registries = append(registries, registry)
		}
	}
	return registries
}

func (r *reader) registry(n *node) (cluster.Registry, bool) {
	if n = mapping(n, r.leaveOut); n.empty() {
		return cluster.Registry{}, false
	}
	proxy := mapping(n.get("proxy"), r.leaveOut)
	registry := cluster.Registry{Name: r.text(n.get("name"), cluster.CheckRegistryName, r.leaveOut)}
	if mirror := r.text(proxy.get("url"), cluster.CheckMirror, r.leaveOut); mirror != "" {
		registry.Mirrors, registry.Rewrite = []string{mirror}, r.rewrite(proxy.get("rewrite"))
	}
	r.leaveAuth(n.get("auth"))
	registry.Access = r.tls(mapping(n.get("tls"), r.leaveOut))
	r.leaveRest(n, proxy)

	switch {
	case registry.Name == "":
		r.leaveOut(n, "it has no usable name")
	// Without its mirror, the TLS settings would apply to the wrong server.
	case registry.Mirrors == nil && (!n.get("proxy").empty() || registry.Name == cluster.AnyRegistry):
		r.leaveOut(n, "it needs a usable proxy.url")
	default:
		return registry, true
	}
	return cluster.Registry{}, false
}

func (r *reader) rewrite(n *node) map[string]string {
	rules := map[string]string{}
	for _, rule := range mapping(n, r.leaveOut).children() {
		if _, err := regexp.Compile(rule.key); err != nil {
			r.leaveOut(rule, "its key is not a regular expression")
		} else if rule.empty() {
			r.leaveOut(rule, "its replacement is empty")
		} else if replacement := r.text(rule, oneLine, r.leaveOut); replacement != "" {
			rules[rule.key] = replacement
		}
	}
	if len(rules) == 0 {
		return nil
	}
	return rules
}

// credentialAttributes names the provider's attribute for each key of auth.
var credentialAttributes = map[string]string{"user": "username", "pass": "password_wo", "token": "token_wo"}

func (r *reader) leaveAuth(auth *node) {
	const reason = "credentials are never read; set the registry's "
	const whichever = "username and password_wo, or token_wo"
	if auth.fields == nil {
		if !auth.empty() {
			r.leaveOut(auth, reason+whichever)
		}
		return
	}
	for _, field := range auth.children() {
		if attribute, known := credentialAttributes[field.key]; known && !field.empty() {
			r.leaveOut(field, reason+attribute)
		} else if !field.ignorable() {
			r.leaveOut(field, reason+whichever)
		}
	}
}

func (r *reader) tls(n *node) cluster.RegistryAccess {
	access := cluster.RegistryAccess{InsecureSkipVerify: flag(n.get("insecureSkipVerify"), r.leaveOut)}
	if ca := n.get("ca"); r.isSealed(ca) {
		r.leaveOut(ca, "it is encrypted or holds a key; set the registry's ca to the certificate, in PEM")
	} else {
		access.CA = r.text(ca, cluster.CheckCA, r.leaveOut)
	}
	certNode, keyNode := n.get("certFile"), n.get("keyFile")
	cert, key := r.text(certNode, checkHostPath, r.leaveOut), r.text(keyNode, checkHostPath, r.leaveOut)
	switch {
	case cert != "" && key == "":
		r.leaveOut(certNode, "it needs a usable keyFile")
	case cert == "" && key != "":
		r.leaveOut(keyNode, "it needs a usable certFile")
	default:
		access.CertFile, access.KeyFile = cert, key
	}
	r.leaveRest(n)
	return access
}

func checkHostPath(path string) error {
	if !cluster.HostPath.MatchString(path) {
		return errors.New("it must be an absolute path on the hosts")
	}
	return nil
}
