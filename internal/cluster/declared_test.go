package cluster

import (
	"testing"

	"terraform-provider-cargoship/internal/yamldoc"
)

func TestDeclaredIsWhatHostsHaveRecorded(t *testing.T) {
	full := &Spec{
		LoadBalancer: "api.test", TLSSAN: []string{"a.test", "b.test"},
		EngineConfig: yamldoc.Map{"disable": []any{"traefik", nil}, "debug": true}, SecretEngineConfig: yamldoc.Map{"token": "t"},
		Values: yamldoc.Map{"app": yamldoc.Map{"replicas": 2, "share": 0.5, "limit": 1e6}}, SecretValues: yamldoc.Map{"key": "k"},
		Registries: []Registry{{Name: "*"}, {
			Name: "r.test", Mirrors: []string{"m.test", "n.test"}, Rewrite: map[string]string{"^b": "c", "^a": "d"},
			Access: RegistryAccess{Username: "u", Password: "p", Token: "t", CA: "ca", CertFile: "/c", KeyFile: "/k", InsecureSkipVerify: true},
		}},
	}
	host := Host{Environment: map[string]string{"B": "2", "A": "1"}, Settings: Settings{EngineConfig: yamldoc.Map{"v": 3}}}
	for _, c := range []struct{ got, want string }{
		{new(Spec).Declared(Host{}), "060b15d1d56e98a99d278414a644bf7355376397252566cd9b338ccaf8cd5cdb"},
		{full.Declared(host), "58d86d0913a192f3c57a56be90e9c57aad3e5f609be416f315ca224c84f0f5db"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}
