package bundle

// Unsupported names the fields that the package uses and an install would not
// carry out, so that a plan can refuse them.
func (p *Package) Unsupported() []string {
	var fields []string
	note := func(used bool, field string) {
		if used {
			fields = append(fields, field)
		}
	}
	system := p.Definition.Spec.Config.OS
	note(len(system.Sysctl) > 0, "spec.config.os.sysctl")
	note(len(system.Kernel) > 0, "spec.config.os.kernel")
	note(len(system.Env) > 0, "spec.config.os.env")
	note(system.Fapolicyd != "", "spec.config.os.fapolicyd")
	note(len(system.SELinux.Modules)+len(system.SELinux.Booleans)+len(system.SELinux.FileContexts) > 0, "spec.config.os.selinux")
	return fields
}
