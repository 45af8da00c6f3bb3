package kubeadm

import (
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

func TestAKubeletTiedToAnotherControllerHasSomewhereToGo(t *testing.T) {
	const balancer, own, other = "https://api.test:6443", "https://127.0.1.1:6443", "https://127.0.1.2:6443"
	for name, c := range map[string]struct {
		role                    cluster.Role
		balancer, server        string
		adopted, clusterAdopted bool
		// repair is the server that it is given, if it is tied.
		repair string
	}{
		"worker on the balancer":       {role: cluster.Worker, balancer: "API.test", server: balancer},
		"worker on a controller":       {role: cluster.Worker, balancer: "api.test", server: other, repair: balancer},
		"worker with no balancer":      {role: cluster.Worker, server: other},
		"adopted controller":           {role: cluster.Controller, balancer: "api.test", server: other, adopted: true, repair: balancer},
		"worker of an adopted cluster": {role: cluster.Worker, balancer: "api.test", server: other, clusterAdopted: true, repair: balancer},
		"controller on itself":         {role: cluster.Controller, balancer: "api.test", server: own},
		"controller on the balancer":   {role: cluster.Controller, balancer: "api.test", server: balancer},
		"controller on another":        {role: cluster.Controller, balancer: "api.test", server: other, repair: own},
	} {
		t.Run(name, func(t *testing.T) {
			n := testNode(t, c.role, "{}", "{}")
			n.Spec.LoadBalancer = c.balancer
			n.Facts = &survey.Host{Engine: survey.Engine{Joined: true}, Record: &record.Record{Adopted: c.adopted, ClusterAdopted: c.clusterAdopted},
				Files: map[string]survey.File{
					kubeletKubeconfig: {Content: []byte("clusters:\n- cluster:\n    server: " + c.server + "\n")},
				}}
			n.Leader = &survey.Host{Engine: survey.Engine{Joined: true, Stored: []byte("{kind: ClusterConfiguration, controlPlaneEndpoint: api.test}")}}
			n.Spec.Hosts = []cluster.Host{{Role: cluster.Controller}}
			repair := ""
			if (Distro{}).OwnServer(n).File != "" {
				repair = kubeletServer(n)
			}
			if repair != c.repair {
				t.Errorf("repaired to %q, want %q", repair, c.repair)
			}
		})
	}
}
