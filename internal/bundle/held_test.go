package bundle_test

import (
	"strings"
	"testing"
)

func TestEngineConfigurationIsReadWithThePackage(t *testing.T) {
	definition := strings.Replace(plainDefinition, "/etc/motd", "/etc/rancher/k3s/config.yaml.d/site.yaml", 1)
	members := sealed(definition, member{name: "files/0/site.yaml", body: "debug: true"}, member{name: "os/0/kubeadm", body: "engine-binary"})
	p := openAt(t, save(t, t.TempDir(), "p.tar", tarOf(t, members)), t.TempDir())
	if got := p.Held(filesFor(t, p, amd64Controller)[0]); string(got) != "debug: true" {
		t.Errorf("got %q", got)
	}
}
