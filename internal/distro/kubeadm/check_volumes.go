package kubeadm

import (
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/yamldoc"
)

// ownVolumes are those that kubeadm gives the static pods by itself.
const ownVolumes = `k8s-certs kubeconfig flexvolume-dir etcd-certs etcd-data ca-certs etc-ca-certificates
	etc-pki etc-pki-ca-trust etc-pki-tls-certs usr-share-ca-certificates usr-local-share-ca-certificates`

// checkVolumes refuses to lose volumes that were edited into the static pods.
func checkVolumes(n distro.Node, config yamldoc.Map, refusals *cluster.Problems) {
	for _, c := range components() {
		var pod struct {
			Spec struct{ Volumes []struct{ Name string } }
		}
		if yamldoc.Decode(n.Facts.Files[etc+"/manifests/"+c[1]+".yaml"].Content, &pod) != nil {
			continue
		}
		declared, _ := section(config, c[0])["extraVolumes"].([]any)
		var edited []string
		for _, v := range pod.Spec.Volumes {
			named := func(item any) bool { volume, _ := item.(yamldoc.Map); return volume["name"] == v.Name }
			if !slices.Contains(strings.Fields(ownVolumes), v.Name) && !slices.ContainsFunc(declared, named) {
				edited = append(edited, v.Name)
			}
		}
		if len(edited) > 0 {
			refusals.Add(distro.Unmanageable(n, "its %s has the volume %s, which kubeadm's configuration lacks and an upgrade would drop. "+
				"Declare it by that name as extraVolumes in engine_config, or take it out of the static pod.", c[1], strings.Join(edited, ", ")))
		}
	}
}
