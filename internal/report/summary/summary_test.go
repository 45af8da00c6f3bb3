package summary

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform-provider-cargoship/internal/step"
)

func resource(address string, before, after values, actions ...tfjson.Action) *tfjson.ResourceChange {
	return &tfjson.ResourceChange{
		Address: address, Mode: tfjson.ManagedResourceMode, Type: clusterType,
		Change: &tfjson.Change{Actions: actions, Before: before, After: after},
	}
}

func summariseChanges(t *testing.T, plan tfjson.Plan) *Summary {
	t.Helper()
	plan.FormatVersion, plan.PlannedValues = "1.2", &tfjson.StateValues{}
	data, err := json.Marshal(plan)
	if err != nil {
		t.Fatal(err)
	}
	return summarise(t, data)
}

func planOf(changes ...*tfjson.ResourceChange) tfjson.Plan {
	return tfjson.Plan{ResourceChanges: changes}
}

// fleet restarts each of its hosts, for one of so many reasons.
func fleet(hosts, reasons int) values {
	v := values{Name: "prod", Hosts: map[string]hostValues{}, Changes: map[string]string{}, Effects: map[string]step.Effects{}}
	for i := range hosts {
		key := fmt.Sprintf("w%04d", i)
		v.Hosts[key], v.Changes[key], v.Effects[key] = hostValues{}, fmt.Sprintf("reason %d; restart", i%reasons), step.Effects{step.EffectRestart}
	}
	return v
}

func updateTo(v values) *tfjson.ResourceChange { return resource("a.b", v, v, tfjson.ActionUpdate) }

func mustSay(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("no %q, in order, in\n%.3000s", part, text)
		}
	}
}

func TestActionsAndStatesDecideHeadlineAndGates(t *testing.T) {
	const both = "disruption removal"
	stale, kept, tombstone := fleet(2, 1), fleet(2, 1), fleet(2, 1)
	kept.OnDestroy, tombstone.Nodes = "forget", map[string]nodeValues{"w0000": {Removed: true}}
	one := func(effects ...step.Effect) *tfjson.ResourceChange {
		return updateTo(values{Changes: map[string]string{"w": "wipe, restart"}, Effects: map[string]step.Effects{"w": effects}})
	}
	released := fleet(2, 1)
	released.Effects = nil
	warned := values{Warnings: []warning{{"budget_blocks", "of the last apply"}}}
	paused := values{Hosts: map[string]hostValues{"w": {"paused"}}}
	for _, c := range []struct {
		plan        tfjson.Plan
		says, gates string
	}{
		{planOf(), "No cargoship cluster", ""},
		{planOf(resource("a.b", stale, stale, "no-op")), ": no changes\n", ""},
		{planOf(resource("a.b", paused, paused, "no-op")), "**Paused** `w`", ""},
		{planOf(resource("a.b", tombstone, values{}, "delete")), "1 host wiped", both},
		{planOf(resource("a.b", stale, values{}, "forget")), "keeps running", ""},
		{planOf(resource("a.b", stale, values{}, "delete", "create")), "created again, 2 hosts wiped", both},
		{planOf(resource("a.b", stale, values{OnDestroy: "forget"}, "create", "delete")), "2 hosts wiped", both},
		{planOf(resource("a.b", kept, values{}, "delete", "create")), "keeps running, and a new", ""},
		{planOf(resource("a.b", values{}, values{OnDestroy: "uninstall"}, "update")), "`on_destroy` becomes `uninstall`", "removal"},
		{planOf(resource("a.b", values{}, values{OnDestroy: "uninstall"}, "update")), "### 🔴", "removal"},
		{planOf(resource("a.b", values{OnDestroy: "uninstall"}, values{OnDestroy: "forget"}, "update")), "### 🟢", ""},
		{planOf(updateTo(values{Warnings: []warning{{"budget_blocks", "No *eviction*.\n"}}})), "- ⚠️ `No *eviction*.`\n", ""},
		{planOf(resource("a.b", warned, warned, "no-op")), ": no changes\n", ""},
		{planOf(one("delete_node")), "1 host dropped", both},
		{planOf(one("install", "join", "wipe")), "1 host wiped", both},
		{planOf(one("delete_node", "join")), "1 host replaced", both},
		{planOf(one("drain")), "1 host restarted", "disruption"},
		{planOf(one("install", "restart")), "1 host restarted", "disruption"},
		{planOf(one("install", "join")), "1 host installed", ""},
		{planOf(one("delete_objects", "start")), "1 host changed without a restart", ""},
		{planOf(one()), "1 host changed without a restart", ""},
		{planOf(resource("a.b", released, released, "no-op")), ": no changes\n", ""},
		{planOf(resource("a.b", released, values{}, "delete")), "2 hosts wiped", both},
		{tfjson.Plan{DeferredChanges: []*tfjson.DeferredResourceChange{{ResourceChange: updateTo(values{})}}}, "put off", both + " unreachable"},
	} {
		s := summariseChanges(t, c.plan)
		mustSay(t, s.Markdown(), c.says)
		if got := stoppedBy(s); got != c.gates {
			t.Errorf("%s: stopped by %q, want %q", c.says, got, c.gates)
		}
	}
}

func TestWipesComeFirstAndShareALine(t *testing.T) {
	v := fleet(4, 1)
	for _, key := range []string{"w0002", "w0003"} {
		v.Effects[key], v.Changes[key] = step.Effects{step.EffectWipe}, "drain, delete its Node, wipe"
	}
	text := summariseChanges(t, planOf(updateTo(fleet(1, 1)), resource("z.z", v, v, "update"))).Markdown()
	mustSay(t, text, "`z.z`", "**Wipe** `w0002`, `w0003`", "**Restart** `w0000`, `w0001`", "`a.b`")
}

func TestLongFleetsAreFoldedAndFitInAComment(t *testing.T) {
	mustSay(t, summariseChanges(t, planOf(updateTo(fleet(100, 1)))).Markdown(), "100 hosts restarted", "and 92 more", "<details>", "`w0099`", "</details>")

	many := planOf()
	for range 1500 {
		many.ResourceChanges = append(many.ResourceChanges, updateTo(fleet(1, 1)))
	}
	many.ResourceChanges = append(many.ResourceChanges, resource("z.z", fleet(1, 1), values{}, "delete"))
	for says, plan := range map[string]tfjson.Plan{
		"9000 hosts restarted": planOf(updateTo(fleet(9000, 1))), "and 2990 more changes": planOf(updateTo(fleet(3000, 3000))), "cluster destroyed": many,
	} {
		text := summariseChanges(t, plan).Markdown()
		mustSay(t, text, says, shortened)
		if len(text) > maxBytes || strings.Count(text, "<details>") != strings.Count(text, "</details>") {
			t.Errorf("%s: %d bytes, or a fold left open", says, len(text))
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"a|b @team <b>#1</b>": "`a|b @team <b>#1</b>`",
		"a`b``c":              "```a`b``c```",
		"`a":                  "`` `a ``",
		"a\r\n# b\u202e":      "`a\\r\\n# b\\u202e`",
	} {
		v := values{Name: text, Changes: map[string]string{text: text}, Effects: map[string]step.Effects{text: nil}, Unreachable: []string{text}}
		got := summariseChanges(t, planOf(resource(text, v, v, "update"))).Markdown()
		if n := strings.Count(got, want); n != 5 {
			t.Errorf("%s is there %d times, want as name, address, key, note and unreachable key:\n%s", want, n, got)
		}
	}
}

func TestSensitiveValuesAreHiddenWhereTheProviderRepeatsThem(t *testing.T) {
	r := resource("a.b", values{}, values{}, "update")
	r.Change.Before = json.RawMessage(`{"hosts": {"vault": {"hostname": "acme"}}}`)
	r.Change.After = json.RawMessage(`{"name": "Skunk", "hosts": {"vault": {"role": "worker", "node_labels": {"rack": "7", "az": "1"}}},
		"changes": {"vault": "join skunk as worker; set label rack, set label az, drain Node ACME; lazy v2.37"},
		"effects": {"vault": ["drain"]}, "unreachable_hosts": ["vault"]}`)
	r.Change.BeforeSensitive = json.RawMessage(`{"hosts": {"vault": {"hostname": true}}}`)
	r.Change.AfterSensitive = json.RawMessage(`{"name": true, "hosts": true}`)
	s := summariseChanges(t, planOf(r))
	text := s.Markdown() + fmt.Sprint(s.Violations(Disruption), s.Violations(Unreachable))
	mustSay(t, text, "as worker", "lazy v2.37")
	for _, secret := range []string{"skunk", "vault", "rack", " az", "acme"} {
		if strings.Contains(strings.ToLower(text), secret) {
			t.Errorf("%q is in\n%s", secret, text)
		}
	}
}
