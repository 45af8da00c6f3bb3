//go:build lab

package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const (
	shopObjects  = "namespace/shop persistentvolumeclaim/orders persistentvolume/disk customresourcedefinition/things.example.test"
	shopManifest = `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: orders, namespace: shop}, spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 9Gi}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {accessModes: [ReadOnlyMany], capacity: {storage: 1Mi}, hostPath: {path: /srv/disk}}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.test}, spec: {group: example.test, scope: Cluster,
  names: {kind: Thing, plural: things}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
---
`
	// engineScan is longer than the engine takes to notice a changed manifest.
	engineScan = 17 * time.Second
)

// identities are the objects' UIDs, each with the time of its deletion if that has begun.
func (l *life) identities(t *testing.T, namespace, objects string) string {
	t.Helper()
	return l.kubectl(t, append([]string{"get", "-n", namespace, "--ignore-not-found", "--no-headers", "-o", "custom-columns=:.metadata.uid,:.metadata.deletionTimestamp"},
		strings.Fields(objects)...)...)
}

func (l *life) dataObjects(t *testing.T) {
	identities := func() string {
		return l.identities(t, "shop", shopObjects) + l.identities(t, "default", "configmap/moving")
	}
	before := identities()
	l.applied.Cluster.Manifests = map[string]string{"shop": configMap("rest", "x"), "elsewhere": configMap("moving", "kept")}
	for _, mode := range []string{"manifest", "live"} {
		p := l.ws.plan(t, l.applied.with(t, func(c *config) { c.Provider.DriftDetection = mode }))
		mustSay(t, "the change", p.after(t).Changes["c1"], "; delete ConfigMap default/going; keep Namespace shop, PersistentVolumeClaim shop/orders, "+
			"PersistentVolume disk, CustomResourceDefinition things.example.test")
		p.mustWarn(t, "Objects that hold data stay")
	}
	l.ws.run("apply", planFile).mustSucceed(t)
	if l.engine.distro != kubeadm.distro {
		time.Sleep(engineScan)
	}
	equal(t, "dropped object", l.configMapValue(t, "going"), "")
	equal(t, "objects that hold data, and the moved one", identities(), before)
	l.ws.emptyPlan(t, l.applied)
}

// The chart is empty, so the claim is marked by hand as Helm marks what it installs.
func (l *life) chartData(t *testing.T) {
	if l.engine.distro == kubeadm.distro {
		t.Skip("kubeadm has no HelmChart")
	}
	chart := func(values string) func(*config) {
		return func(c *config) {
			c.Cluster.Manifests["chart"] = fmt.Sprintf("{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: shop, namespace: kube-system}, spec: {valuesContent: %q}}", values)
		}
	}
	l.update(t, chart("persistence: true"))
	l.kubectl(t, "annotate", "-n", "shop", "pvc/orders", "meta.helm.sh/release-name=shop")
	l.update(t, chart(""))
	equal(t, "the claim's policy", l.kubectl(t, "get", "-n", "shop", "pvc/orders", "-o", `jsonpath={.metadata.annotations.helm\.sh/resource-policy}`), "keep")

	drop := func(c *config) { delete(c.Cluster.Manifests, "chart") }
	l.ws.tryApply(t, l.applied.with(t, drop)).mustRefuse(t, "HelmChart kube-system/shop .* PersistentVolumeClaim shop/orders along")
	l.kubectl(t, "delete", "-n", "kube-system", "helmchart/shop")
	l.update(t, drop)
}

// bindVolume makes a claim whose data is a file in a directory on a host.
func (l *life) bindVolume(t *testing.T, name, host, node, dir string) {
	t.Helper()
	l.sh(t, host, `mkdir -p "$1"; echo precious >"$1/data"`, dir)
	l.kubectl(t, "apply", "-f", writeFile(t, l.path(name+".yaml"), fmt.Sprintf(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: %[1]s}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Mi}, local: {path: %[3]q},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%[2]s]}]}]}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %[1]s, namespace: default}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}, volumeName: %[1]s}
`, name, node, dir), 0o644))
	l.kubectl(t, "wait", "pvc/"+name, "--for", "jsonpath={.status.phase}=Bound", "--timeout", "60s")
}

func (l *life) volumeData(t *testing.T) {
	engineDir := "/var/lib/rancher/" + l.engine.distro
	if l.engine.distro == kubeadm.distro {
		engineDir = "/var/lib/kubelet"
	}
	dir := engineDir + "/my volumes/db"
	l.bindVolume(t, "db", "w1", firstNode, dir)
	l.ws.tryPlan(t, l.applied, "-destroy").mustSucceed(t).mustWarn(t, `w1 \(Node `+firstNode+`\)`, "snapshots", "these claims is deleted: default/db")

	absent := func(c *config) { c.Cluster.Hosts["w1"].State = "absent" }
	l.ws.tryApply(t, l.applied.with(t, absent)).mustRefuse(t, `Host w1: the data of the bound claims default/db is on Node "`+firstNode+`" alone`)
	l.kubectl(t, "delete", "pvc/db")
	l.kubectl(t, "wait", "pv/db", "--for", "jsonpath={.status.phase}=Released", "--timeout", "60s")
	kept := []string{dir}
	if l.engine.distro != kubeadm.distro { // the provisioner's directory, of which no object tells any more
		kept = append(kept, engineDir+"/storage/pvc-1")
		l.sh(t, "w1", `mkdir -p "$1"; echo precious >"$1/data"`, kept[1])
	}
	l.applied = l.applied.with(t, absent)
	l.ws.apply(t, l.applied).mustMatchOutput(t, "Volume data stays on the host.*my volumes/db")
	for _, dir := range kept {
		equal(t, "data in "+dir, l.sh(t, "w1", `cat "$1/data"`, dir), "precious")
	}
	equal(t, "files left", l.sh(t, "w1", `find "$1" ! -type d | wc -l`, engineDir), fmt.Sprint(len(kept)))
}
