package rancher

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/systemd"
)

// flagName spells out the short flags.
func flagName(f systemd.Flag) string {
	long := map[string]string{"c": "config", "d": "data-dir", "t": "token", "s": "server", "i": "node-ip", "o": "write-kubeconfig", "l": "log"}
	return cmp.Or(long[f.Name], f.Name)
}

func (d Distro) configFile(h *survey.Host) string {
	return cmp.Or(h.Engine.ConfigFile, d.etc("config.yaml"))
}

func (d Distro) ownDropIn(h *survey.Host) string { return d.configFile(h) + ".d/" + lastWord }

// dropIns are other people's additions to a configuration file, in the engine's order.
func dropIns(h *survey.Host, main string) (files []string) {
	dir := main + ".d/"
	for file := range h.Files {
		if name, inside := strings.CutPrefix(file, dir); inside && name != lastWord && (matches("*.yaml", name) || matches("*.yml", name)) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

// original is what a host's engine is set up with, leaving out our own drop-ins:
// its unit's flags over its files, over its environment.
func (d Distro) original(h *survey.Host) settings {
	s, main := settings{}, d.configFile(h)
	s.read(h.Files[main].Content)
	for _, file := range dropIns(h, main) {
		s.read(h.Files[file].Content)
	}
	service, _ := distro.Service(h, unitDropIn(h)) // Check refuses a unit that cannot be read
	for _, f := range systemd.Flags(service.Command()) {
		if f.Name != "" {
			s.add(flagName(f), []string{f.Value})
		}
	}
	irregular := map[string]string{
		"URL": "server", "KUBECONFIG_MODE": "write-kubeconfig-mode", "KUBECONFIG_OUTPUT": "write-kubeconfig", "CIS_PROFILE": "profile",
	}
	for name, value := range service.Environment {
		rest, ours := strings.CutPrefix(name, strings.ToUpper(d.product)+"_")
		key := cmp.Or(irregular[rest], strings.ToLower(strings.ReplaceAll(rest, "_", "-")))
		if ours && value != "" && s[key] == nil {
			s.add(key, []string{value})
		}
	}
	return s
}

// running is the original settings, with our own drop-in over it.
func (d Distro) running(h *survey.Host) settings {
	s := d.original(h)
	s.read(h.Files[d.ownDropIn(h)].Content)
	return s
}
