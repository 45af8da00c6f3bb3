package rancher

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/yamldoc"
)

// settings are the engine's flags by name, whichever way each was given.
type settings map[string][]string

const repeatableKeys = `*-arg *-extra-mount *-extra-env node-label node-taint tls-san disable airgap-extra-registry`

func repeatable(key string) bool { return listed(strings.Fields(repeatableKeys), key) }

// add takes one more source's values for a key.
func (s settings) add(key string, items []string) {
	switch {
	case listed(strings.Fields("disable tls-san node-label node-taint"), key):
		for _, item := range items {
			s[key] = append(s[key], strings.Split(item, ",")...)
		}
	case repeatable(key), listed(strings.Fields("cni *-cidr cluster-dns node-ip node-external-ip"), key):
		s[key] = append(s[key], items...)
	default:
		s[key] = items
	}
}

// read lays a configuration file over s. One that does not parse adds nothing,
// and the engine would not start with it either.
func (s settings) read(text []byte) {
	doc, _ := yamldoc.Parse(text)
	respell(doc)
	for _, written := range slices.Sorted(maps.Keys(doc)) {
		key, appends := strings.CutSuffix(written, "+")
		if !appends {
			delete(s, key)
		}
		s.add(key, values(doc[written]))
	}
}

func (s settings) text(key string) string { return strings.Join(s[key], ",") }

// document is the given keys of s as a configuration file has them.
func (s settings) document(keys ...string) yamldoc.Map {
	doc := yamldoc.Map{}
	for _, key := range keys {
		switch items := s[key]; {
		case len(items) == 0:
		case repeatable(key) || len(items) > 1:
			extend(doc, key, items...)
		case items[0] == "true" || items[0] == "false":
			doc[key] = items[0] == "true"
		default:
			doc[key] = items[0]
		}
	}
	return doc
}

// over lays declared keys over s. The items of a repeatable one add up.
func (s settings) over(declared yamldoc.Map) settings {
	out := settings{}
	maps.Copy(out, s)
	for written, value := range declared {
		key, items := strings.TrimSuffix(written, "+"), settings{}
		if items.add(key, values(value)); repeatable(key) {
			out[key] = distro.Overlay(out[key], items[key], itemName, func(have, want string) bool { return undashed(have) == undashed(want) })
		} else {
			out[key] = items[key]
		}
	}
	return out
}

func undashed(item string) string { return strings.TrimLeft(item, "-") }

// flagValues are those that the items of an *-arg key give a flag.
func flagValues(args []string, flag string) (given []string) {
	for _, arg := range args {
		if value, ok := strings.CutPrefix(undashed(arg), flag+"="); ok {
			given = append(given, value)
		}
	}
	return given
}

func itemName(item string) string {
	name, _, _ := strings.Cut(undashed(item), "=")
	return name
}
