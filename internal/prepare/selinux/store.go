package selinux

import (
	"encoding/json"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/bundle"
)

// store is a host's policy store as it was read.
type store struct {
	configured bool
	settings
	// modules has the checksum of each module, by its ID.
	modules  map[string]string
	disabled map[string]bool
	// live has the booleans of the running policy, and none where SELinux is disabled.
	live map[string]bool
	// aliases maps a boolean's former name to its present one.
	aliases map[string]string
	ledger  ledger
	// cli is what the cargoship CLI installed, with the booleans' values from before it did.
	cli bundle.SELinux
}

// moduleID is a module's directory in the store.
func moduleID(m bundle.SELinuxModule) string { return fmt.Sprintf("%03d/%s", m.Rank(), m.Name) }

func parseStore(out string) (store, error) {
	s := store{
		settings: settings{booleans: map[string]bool{}},
		modules:  map[string]string{}, disabled: map[string]bool{}, live: map[string]bool{}, aliases: map[string]string{},
		ledger: ledger{Modules: map[string]heldModule{}, Booleans: map[string]heldBoolean{}},
	}
	var ours, theirs []byte
	for line := range strings.Lines(out) {
		tag, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		fields := strings.Fields(rest)
		switch {
		case tag == "configured":
			s.configured = true
		case len(fields) == 0 || fields[0][0] == '#':
		case tag == "ledger":
			ours = append(ours, rest...)
		case tag == "cli":
			theirs = append(theirs, strings.TrimSpace(rest)+" "...)
		case tag == "boolean":
			name, value, _ := strings.Cut(strings.Join(fields, ""), "=")
			s.booleans[name] = value == "1" || strings.EqualFold(value, "true")
		case tag == "context":
			if c, ok := parseContext(rest); ok {
				s.contexts = append(s.contexts, c)
			}
		case tag == "live":
			name, value, _ := strings.Cut(fields[0], ":")
			s.live[name] = value == "1"
		case tag == "disabled":
			s.disabled[rest] = true
		case tag == "alias" && len(fields) == 2:
			s.aliases[fields[0]] = fields[1]
		case tag == "module" && len(fields) == 2:
			s.modules[strings.TrimSuffix(fields[1], "/cil")] = fields[0]
		}
	}
	if len(ours) > 0 {
		if err := json.Unmarshal(ours, &s.ledger); err != nil {
			return s, fmt.Errorf("reading ledger.json under /var/lib/cargoship/prepared/selinux: %w", err)
		}
	}
	// JSON is YAML, and the file's keys are those of a package.
	if err := yaml.Unmarshal(theirs, &s.cli); err != nil {
		return s, fmt.Errorf("reading /var/lib/cargoship/selinux/cargoship-state.json, which has the booleans' earlier values; repair or remove it: %w", err)
	}
	return s, nil
}

// named returns booleans by the names that the store has them under.
func (s store) named(booleans map[string]bundle.Flag) map[string]bool {
	named := map[string]bool{}
	for name, value := range booleans {
		if present, ok := s.aliases[name]; ok {
			if _, both := booleans[present]; both {
				continue
			}
			name = present
		}
		named[name] = bool(value)
	}
	return named
}
