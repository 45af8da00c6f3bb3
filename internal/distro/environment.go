package distro

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/record"
)

const environmentFile = record.Dir + "/environment"

// Environment is the variables of n, a line each. The package's win over the
// host's, as they do with the cargoship CLI.
func Environment(n Node) string {
	variables := map[string]string{}
	maps.Copy(variables, n.Host.Environment)
	if n.Package != nil {
		maps.Copy(variables, n.Package.Definition.Spec.Config.OS.Env)
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		fmt.Fprintf(&text, "%s='%s'\n", name, variables[name])
	}
	return text.String()
}

// environmentFiles give the engine's units the variables of n. Services do not
// read /etc/environment.
func environmentFiles(d Renderer, n Node) []File {
	text := Environment(n)
	if text == "" {
		return nil
	}
	files := []File{Rendered(environmentFile, record.KindConfig, 0o600, []byte(text))}
	for _, unit := range d.Needs(n).Units {
		files = append(files, Rendered("/etc/systemd/system/"+unit+".service.d/cargoship-environment.conf", record.KindConfig, 0o644,
			[]byte("[Service]\nEnvironmentFile="+environmentFile+"\n")))
	}
	return files
}
