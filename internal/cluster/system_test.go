package cluster

import (
	"strings"
	"testing"
)

func TestMalformedHostSettingsAreRefused(t *testing.T) {
	for name, tc := range map[string]struct {
		check     func(string) error
		good, bad string
	}{
		"sysctl": {func(s string) error { return CheckSysctl(s, "1") }, "vm.swappiness|net/ipv4/conf/eth0.7/rp_filter|net.ipv4.conf.eth0/7.rp_filter",
			"vm|vm..a|net/../../etc|a.b c|a.$(b)|-a.b|a.b\nc"},
		"value":  {func(s string) error { return CheckSysctl("a.b", s) }, "1|1024\t65535|$(a)", "| |1\n2"},
		"module": {CheckModule, "nf_conntrack|dm-crypt", "|-r|a b|../a|a;b"},
		"text":   {CheckVariableValue, "|a b|\"$(a)\" `b` \\n", "it's|a#b|a\nb|a\\"},
		"port":   {func(s string) error { _, err := ParsePorts(s); return err }, "1|65535|80-90", "|0|65536|90-80|http|-1|1-|+1"},
		"source": {func(s string) error { _, err := ParseAddresses(s); return err }, "192.0.2.1|192.0.2.0/24|2001:db8::/32|192.0.2.1-192.0.2.9",
			"|192.0.2.1/24|192.0.2.0/33|a.test|192.0.2.9-192.0.2.1|192.0.2.1-::1"},
	} {
		for valid, inputs := range map[bool]string{true: tc.good, false: tc.bad} {
			for input := range strings.SplitSeq(inputs, "|") {
				if err := tc.check(input); (err == nil) != valid {
					t.Errorf("%s %q: %v", name, input, err)
				}
			}
		}
	}
}
