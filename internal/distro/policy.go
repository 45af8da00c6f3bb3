package distro

import (
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

// YAML renders documents as a configuration file that only root can read.
func YAML(path string, documents ...any) (File, error) {
	var content []byte
	for _, doc := range documents {
		text, err := yamldoc.Marshal(doc)
		if err != nil {
			return File{}, err
		}
		content = append(content, text...)
	}
	return Rendered(path, record.KindConfig, 0o600, content), nil
}

// AuditPolicy is the package's audit policy as a document, or nil.
func AuditPolicy(n Node) yamldoc.Map {
	return typed(n.Package.Engine.Audit, "audit.k8s.io/v1", "Policy")
}

// PodSecurity is the package's admission configuration as a document, or nil.
func PodSecurity(n Node) yamldoc.Map {
	return typed(n.Package.Engine.PodSecurity, "apiserver.config.k8s.io/v1", "AdmissionConfiguration")
}

func typed(body yamldoc.Map, apiVersion, kind string) yamldoc.Map {
	if len(body) == 0 {
		return nil
	}
	return yamldoc.Merge(body, yamldoc.Map{"apiVersion": apiVersion, "kind": kind})
}
