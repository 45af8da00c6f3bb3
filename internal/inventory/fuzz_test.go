package inventory

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/yamldoc"
)

// checkValid holds an inventory to the checks of the provider's schema.
func checkValid(t *testing.T, inv *Inventory) {
	t.Helper()
	errs := []error{cluster.CheckName(inv.Name)}
	optional := func(text string, check func(string) error) {
		if text != "" {
			errs = append(errs, check(text))
		}
	}
	settings := func(labels map[string]string, taints []cluster.Taint) {
		for key, value := range labels {
			errs = append(errs, cluster.CheckLabelKey(key), cluster.CheckLabelValue(value))
		}
		for _, taint := range taints {
			_, err := cluster.ParseTaint(taint.String())
			errs = append(errs, err)
		}
	}
	optional(inv.LoadBalancer, cluster.CheckServerName)
	for _, name := range inv.TLSSAN {
		errs = append(errs, cluster.CheckSAN(name))
	}
	_, err := yamldoc.Marshal(inv.Values)
	errs = append(errs, err)
	for _, r := range inv.Registries {
		errs = append(errs, cluster.CheckRegistryName(r.Name))
		optional(strings.Join(r.Mirrors, " "), cluster.CheckMirror)
		optional(r.Access.CA, cluster.CheckCA)
		equal(t, r.Access.Username+r.Access.Password+r.Access.Token, "")
	}
	for _, p := range inv.Profiles {
		settings(p.Labels, p.Taints)
		optional(p.Concurrency, func(text string) error {
			_, err := cluster.ParseLimit(text)
			return err
		})
	}
	for _, h := range inv.Hosts {
		errs = append(errs, remote.ValidateAddress(h.Target.Address))
		optional(h.Target.User, remote.ValidateUser)
		optional(h.Target.Bastion.Address, remote.ValidateAddress)
		optional(h.Hostname, cluster.CheckNodeName)
		optional(h.PrivateAddress, cluster.CheckIP)
		settings(h.Labels, h.Taints)
		if _, defined := inv.Profiles[h.Profile]; h.Profile != "" && !defined {
			t.Errorf("profile %q is not defined", h.Profile)
		}
	}
	if err := errors.Join(errs...); err != nil {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(full(f))
	for _, c := range refusals {
		f.Add(c.text)
	}
	for _, c := range hidingPlaces {
		f.Add(strings.ReplaceAll(c.text, "@@", canary))
	}
	f.Fuzz(func(t *testing.T, text string) {
		inv, err := Parse([]byte(text))
		if err == nil {
			checkValid(t, inv)
		} else if !strings.Contains(err.Error(), "inventory") {
			t.Errorf("the error does not say what was expected: %v", err)
		}
	})
}

// FuzzSecrets varies a secret's text, and whether it is quoted as it should be.
func FuzzSecrets(f *testing.F) {
	for _, seed := range []string{"", "*", "&", "!", "!!int ", "!!binary ", "[", "{a: ", "|", "'", "%", "a: ", "\t", "é"} {
		f.Add(seed, "", false)
		f.Add(seed, "}", true)
	}
	f.Fuzz(func(t *testing.T, before, after string, quoted bool) {
		secret := before + canary + after
		if quoted {
			secret = strconv.Quote(secret)
		} else if strings.ContainsAny(secret, "\r\n\u0085\u2028\u2029") {
			t.Skip("the next line is no longer the secret")
		}
		for _, config := range []string{"values:\n      password: ", "registries:\n    - name: a\n      auth:\n        pass: "} {
			inv, err := Parse([]byte(strings.Replace(file(""), "{}", "\n    "+config+secret, 1)))
			if got := fmt.Sprintf("%+v %v", inv, err); strings.Contains(got, canary) {
				t.Errorf("the secret came back: %s", got)
			}
		}
	})
}
