//go:build linux

package main

import (
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/lab"
)

// readAsIs fetches what a plan compares on a k3s host, from paths that are known beforehand. It finds nothing out and compares nothing.
const readAsIs = `set -e; agent=/var/lib/rancher/k3s/agent
systemctl is-active "$unit"
stat -L -c '%s %Y %Z %i %a' /usr/local/bin/k3s /etc/rancher/k3s/* /etc/systemd/system/k3s*
cat /var/lib/cargoship/record.json /etc/rancher/k3s/config.yaml /etc/systemd/system/k3s*.service /etc/os-release /proc/net/route \
	$agent/server-ca.crt $agent/client-kubelet.crt
ip -o address`

// askAsIs makes a controller's requests all at once.
const askAsIs = `
ask() { k3s kubectl --cache-dir /dev/null --kubeconfig /etc/rancher/k3s/k3s.yaml get "$@" & asked="$asked $!"; }
for path in /readyz /api/v1/nodes /api/v1/namespaces/kube-system /apis/policy/v1/poddisruptionbudgets; do ask --raw $path; done
ask --server https://127.0.0.1:6443 --raw /db/info
ask --server http://127.0.0.1:2381 --raw /health
for request in $asked; do wait $request; done`

// bareReading is a login that brings back the material for a plan. With a plan that contacts no host, it bounds a whole one from below.
func (b *bench) bareReading(user, launcher string) func() error {
	return b.logIn(user, func(host lab.Host) string {
		script := "unit=k3s-agent; " + readAsIs
		if host.Role == lab.Controller {
			script = "unit=k3s-server; " + readAsIs + askAsIs
		}
		return launcher + " " + remote.Quote(script)
	})
}

// hostlessPlan is the work of the CLI and the provider alone.
func (w *workspace) hostlessPlan() error {
	return finish(w.command("plan", "-detailed-exitcode", "-refresh=false", "-var=drift_detection=manifest"))
}
