package prepare

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
)

func TestTakingOurBlockOutGivesBackTheSameBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		theirs := rapid.StringMatching(`[a# \r\n]{0,12}`).Draw(t, "file")
		first, second := blockBegin+"1\n"+blockEnd, blockBegin+"2\n"+blockEnd
		with := withBlock(withBlock(theirs, first), second)
		if !strings.Contains("\n"+with, "\n"+second+"\n") || strings.Contains(with, "1") || withBlock(with, "") != theirs {
			t.Fatalf("%q became %q, and then %q", theirs, with, withBlock(with, ""))
		}
	})
}

func TestLinesAfterALostMarkerStay(t *testing.T) {
	if got := withBlock("a\n"+blockBegin+"ours\ntheirs\n", ""); got != "a\nours\ntheirs\n" {
		t.Errorf("got %q", got)
	}
}

func TestProxyThatWouldCarryClusterTrafficIsNamed(t *testing.T) {
	for noProxy, warns := range map[string]bool{"": true, "other.test": true, "10.0.0.0/8": false} {
		host := cluster.Host{Environment: map[string]string{"https_proxy": "http://proxy.test", "NO_PROXY": noProxy}}
		need := Environment().Plan(Target{Node: distro.Node{Spec: &cluster.Spec{LoadBalancer: "10.0.0.1"}, Host: host}})
		if (len(need.Problems.Warnings()) > 0) != warns || strings.Contains(need.Problems.Warnings().Error(), "10.0.0.1") {
			t.Errorf("NO_PROXY=%s: %v", noProxy, need.Problems.Warnings())
		}
	}
}

func TestSecretVariablesStayOutOfTheFileThatEveryUserReads(t *testing.T) {
	host := cluster.Host{Environment: map[string]string{"SITE": "lab", "HTTPS_PROXY": "http://ops:word@proxy.test", "VAULT_TOKEN": "word"}}
	need := Environment().Plan(Target{Node: distro.Node{Spec: &cluster.Spec{}, Host: host}})
	if got := need.Change.(linesChange).Lines; got != "SITE='lab'\n" {
		t.Errorf("got %q", got)
	}
}

func TestALineThatLandedOnOurEndMarkerIsFreed(t *testing.T) {
	const block = blockBegin + "ours\n" + blockEnd
	for _, c := range []struct{ have, block, want string }{
		{"a\n" + block + "theirs\n", block, "a\n" + block + "\ntheirs\n"},
		{withBlock("a", block) + "theirs\n", "", "a\ntheirs\n"},
		{"a\n" + block, "", "a"},
	} {
		if got := withBlock(c.have, c.block); got != c.want {
			t.Errorf("%q became %q, want %q", c.have, got, c.want)
		}
	}
}
