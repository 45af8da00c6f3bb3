package lab

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

// balancerHost is the machine that runs haproxy. It is not in Hosts, but can be stopped and entered like one.
const balancerHost = "lb"

//go:embed haproxy.cfg.tmpl
var haproxyTemplate string

// installBalancer configures and enables haproxy in the file tree at root.
func (l *Lab) installBalancer(root string) error {
	controllers := map[string]string{}
	for name, h := range l.Hosts {
		if h.Role == Controller {
			controllers[name] = cmp.Or(h.PrivateAddress, h.Address)
		}
	}
	tmpl, err := template.New("haproxy.cfg").Parse(haproxyTemplate)
	if err != nil {
		return fmt.Errorf("configuring the load balancer: %w", err)
	}
	var config strings.Builder
	if err := tmpl.Execute(&config, controllers); err != nil {
		return fmt.Errorf("configuring the load balancer: %w", err)
	}
	if err := writeTree(root, map[string]string{"etc/haproxy/haproxy.cfg": config.String()}); err != nil {
		return err
	}
	wants := filepath.Join(root, "etc/systemd/system/multi-user.target.wants")
	if err := os.MkdirAll(wants, 0o755); err != nil {
		return err
	}
	return os.Symlink("/lib/systemd/system/haproxy.service", filepath.Join(wants, "haproxy.service"))
}
