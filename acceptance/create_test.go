//go:build lab

package acceptance

import (
	"os"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"terraform-provider-cargoship/lab"
)

// The subtests take turns, since terraform-plugin-testing finds its CLI in the process's environment.
func TestHighlyAvailableClusterComesUp(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	for _, cli := range []string{"terraform", "tofu"} {
		// The other engines have three controllers all through their other scenarios.
		t.Run(cli, func(t *testing.T) { comesUp(t, engines[0], cli) })
	}
}

func comesUp(t *testing.T, e engine, cli string) {
	s := newSite(t, e, cli, lab.Options{Controllers: 3, Workers: 1})
	hosts := []string{"c1", "c2", "c3", "w1"}
	c := s.config(hosts...)
	c.Cluster.OnDestroy = "forget"

	// t.Setenv is barred under a parallel test. No other test reads these.
	must(t, os.Setenv("TF_ACC", "1"))
	must(t, os.Setenv("TF_ACC_TERRAFORM_PATH", s.launcher(t, cli, s.dir)))

	var before snapshot
	resource.Test(t, resource.TestCase{
		ExternalProviders: map[string]resource.ExternalProvider{"cargoship": {Source: providerSource}},
		Steps: []resource.TestStep{{
			Config: c.hcl(t),
			Check: func(state *terraform.State) error {
				s.mustHaveNodes(t, hosts...)
				s.mustHaveVoters(t, "c1", "c2", "c3")
				s.mustRunDeployment(t)
				before = s.snapshot(t, hosts...)
				return resource.ComposeAggregateTestCheckFunc(
					resource.TestCheckResourceAttr(clusterAddress, "id", s.clusterUID(t)),
					resource.TestCheckResourceAttr(clusterAddress, "endpoint", s.endpoint()),
					resource.TestCheckResourceAttr(clusterAddress, "distro", e.distro),
					resource.TestCheckResourceAttr(clusterAddress, "nodes.w1.private_address", s.lab.Hosts["w1"].Address),
					resource.TestCheckResourceAttr(clusterAddress, "unreachable_hosts.#", "0"),
					resource.TestCheckNoResourceAttr(clusterAddress, "kubeconfig"),
				)(state)
			},
		}, {
			// The step fails unless the plan is empty.
			Config:   c.hcl(t),
			PlanOnly: true,
		}},
	})

	// Neither the plans nor forgetting the cluster may have left a trace.
	before.mustEqual(t, s.snapshot(t, hosts...))
	s.mustHaveNodes(t, hosts...)
}
