package inventory

import (
	"fmt"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
)

func TestProfilesInheritWholeFields(t *testing.T) {
	inv := parse(t, file(`profiles: {
    a: {inherit: b, concurrency: 0, engine: {taints: []}},
    b: {inherit: c, engine: {labels: {own: b}}},
    c: {concurrency: 2, engine: {labels: {far: c}, taints: ["t:NoSchedule"]}}}`))
	equal(t, inv.Profiles["a"], Profile{
		Labels: map[string]string{"own": "b"}, Taints: []cluster.Taint{{Key: "t", Effect: "NoSchedule"}}, Concurrency: "0",
	})
}

func TestUndefinedProfileIsEmpty(t *testing.T) {
	equal(t, parse(t, worker("profile: web")).Profiles, map[string]Profile{"web": {}})
}

func TestHostsEndUpAsUnderTheCLI(t *testing.T) {
	const inherited = "map[a:1 b:2] [t:NoSchedule]"
	for name, c := range map[string]struct {
		engine, want string
		moved        bool
	}{
		"nothing of its own":    {"", inherited, false},
		"empty fields":          {"labels: {}, taints: []", inherited, false},
		"every label covered":   {"labels: {a: x, b: y, c: z}", "map[a:x b:y c:z] [t:NoSchedule]", false},
		"a label not covered":   {"labels: {a: x}", "map[a:x] [t:NoSchedule]", true},
		"a label with no value": {"labels: {c: }", "map[c:] [t:NoSchedule]", true},
		"only unusable ones":    {"labels: {a: 'x y'}, taints: [u]", "map[] []", true},
		"taints of its own":     {"taints: ['u:NoExecute']", "map[a:1 b:2] [u:NoExecute]", false},
	} {
		t.Run(name, func(t *testing.T) {
			inv := parse(t, file("profiles: {base: {engine: {labels: {a: 1, b: 2}, taints: ['t:NoSchedule']}}, p: {inherit: base}}",
				"role: worker, profile: p, ssh: {address: w1}, engine: {"+c.engine+"}",
				"role: worker, profile: p, ssh: {address: w2}",
				"role: worker, profile: base, ssh: {address: w3}"))
			var got []string
			for _, h := range inv.Hosts[1:] {
				p := inv.Profiles[h.Profile]
				s := cluster.Settings{Labels: h.Labels, Taints: h.Taints}.Over(cluster.Settings{Labels: p.Labels, Taints: p.Taints})
				got = append(got, fmt.Sprint(s.Labels, s.Taints))
			}
			equal(t, got, []string{c.want, inherited, inherited})
			equal(t, inv.Profiles["p"].Labels == nil, c.moved)
		})
	}
}
