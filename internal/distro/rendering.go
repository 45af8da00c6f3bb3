package distro

import (
	"cmp"

	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Rendering gathers configuration files, and the first error in making them.
type Rendering struct {
	Files []File
	Err   error
}

// YAML adds documents as a file that only root can read.
func (r *Rendering) YAML(path string, documents ...any) {
	var content []byte
	for _, doc := range documents {
		text, err := yamldoc.Marshal(doc)
		content, r.Err = append(content, text...), cmp.Or(r.Err, err)
	}
	r.Files = append(r.Files, Rendered(path, record.KindConfig, 0o600, content))
}

// Add adds a file that was made elsewhere.
func (r *Rendering) Add(f File, err error) { r.Files, r.Err = append(r.Files, f), cmp.Or(r.Err, err) }

// Policies adds those of the package's audit and pod security files that are in
// use. On an inherited cluster, that is what the API server's flags say.
func (r *Rendering) Policies(n Node, auditPath, podSecurityPath string, inUse func(path string) bool) {
	for i, policy := range []yamldoc.Map{AuditPolicy(n), PodSecurity(n)} {
		if path := []string{auditPath, podSecurityPath}[i]; policy != nil && (!n.Inherited() || inUse(path)) {
			r.YAML(path, policy)
		}
	}
}

// Last is the file that was added last.
func (r *Rendering) Last() *File { return &r.Files[len(r.Files)-1] }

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
