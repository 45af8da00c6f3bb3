package bundle

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
)

// validate names each host setting that could not be carried out.
func (o OS) validate() error {
	var problems []error
	check := func(field string, err error) {
		if err != nil {
			problems = append(problems, fmt.Errorf("spec.config.os.%s: %w", field, err))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(o.Sysctl)) {
		check("sysctl", cluster.CheckSysctl(key, o.Sysctl[key]))
	}
	for _, name := range o.Kernel {
		check("kernel", cluster.CheckModule(name))
	}
	for _, name := range slices.Sorted(maps.Keys(o.Env)) {
		check("env", cluster.CheckVariableName(name))
		check("env."+name, cluster.CheckVariableValue(o.Env[name]))
	}
	o.SELinux.validate(check)
	validateFapolicyd(o.Fapolicyd, check)
	return errors.Join(problems...)
}
