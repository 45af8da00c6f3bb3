package bundle

import (
	"fmt"
	"strings"

	"terraform-provider-cargoship/internal/yamldoc"
)

// Unsupported names the fields that the package uses and an install would not
// carry out, so that a plan can refuse them.
func (p *Package) Unsupported() []string {
	var fields []string
	note := func(used bool, field string) {
		if used {
			fields = append(fields, field)
		}
	}
	spec := p.Definition.Spec
	engine, system := spec.Config.Engine, spec.Config.OS

	note(spec.Values.used(), "spec.values")
	for _, f := range p.Definition.files() {
		if f.reaches(p.Architectures) {
			note(bool(f.Template), f.field+".template")
			note(f.Selector.When != "", f.field+".selector.when")
		}
	}
	note(hasTemplate(engine.Config), "spec.config.engine.config (templates)")
	note(hasTemplate(engine.Kubelet), "spec.config.engine.kubelet (templates)")
	note(hasTemplate(engine.Kubeadm), "spec.config.engine.kubeadm (templates)")
	note(hasTemplate(engine.Audit), "spec.config.engine.audit (templates)")
	note(hasTemplate(engine.PodSecurity), "spec.config.engine.podSecurity (templates)")
	note(len(engine.Manifest) > 0, "spec.config.engine.manifest")
	note(len(spec.Config.Charts) > 0, "spec.config.charts")
	note(len(system.Sysctl) > 0, "spec.config.os.sysctl")
	note(len(system.Kernel) > 0, "spec.config.os.kernel")
	note(len(system.Env) > 0, "spec.config.os.env")
	note(system.Fapolicyd != "", "spec.config.os.fapolicyd")
	note(len(system.SELinux.Modules)+len(system.SELinux.Booleans)+len(system.SELinux.FileContexts) > 0, "spec.config.os.selinux")
	return fields
}

func (v Values) used() bool { return len(v.Files) > 0 || v.Schema != "" || len(v.Mappings) > 0 }

// hasTemplate looks for an action in any key or string of a section.
func hasTemplate[Section yamldoc.Map | Kubeadm](section Section) bool {
	// Printing a map or a struct with one field never adds two braces in a row.
	return strings.Contains(fmt.Sprint(section), "{{")
}
