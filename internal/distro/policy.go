package distro

import (
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/yamldoc"
)

// AuditFlag switches the audit policy on.
const AuditFlag = "audit-policy-file"

// Policy is a file that the API server reads as it starts, if its Flag names it.
type Policy struct {
	Title, Flag, Path string
	// Document is nil if the package has none.
	Document yamldoc.Map
}

// Policies are those for audit and for pod security, as an engine keeps them in dir.
func Policies(n Node, dir string) []Policy {
	typed := func(body yamldoc.Map, apiVersion, kind string) yamldoc.Map {
		if len(body) == 0 {
			return nil
		}
		return yamldoc.Merge(body, yamldoc.Map{"apiVersion": apiVersion, "kind": kind})
	}
	packaged := n.Package.Engine
	return []Policy{
		{"audit policy", AuditFlag, dir + "/audit.yaml", typed(packaged.Audit, "audit.k8s.io/v1", "Policy")},
		{"pod security", "admission-control-config-file", dir + "/pss.yaml",
			typed(packaged.PodSecurity, "apiserver.config.k8s.io/v1", "AdmissionConfiguration")},
	}
}

// SwitchOn sets the API server's flags for p. An audit log goes in logDir.
func (p Policy) SwitchOn(logDir string, set func(flag, value string)) {
	if set(p.Flag, p.Path); p.Flag == AuditFlag {
		set("audit-log-path", logDir+"/audit.log")
		set("audit-log-maxsize", "100")
		set("audit-log-maxbackup", "10")
	}
}

// Withheld is the warning that an adopted cluster does not get p. how is the engine configuration that asks for it.
func (p Policy) Withheld(how string) problem.Problem {
	return problem.PolicyWithheld.New("The package's %s is not switched on, since the cluster was found without it.", p.Title).
		Advising("To switch it on, set %s in engine_config.", how)
}
