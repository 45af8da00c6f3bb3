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

// Policies adds those of the package's that are in use. On an adopted cluster, that is what the API server's flags say.
func (r *Rendering) Policies(n Node, dir string, inUse func(path string) bool) {
	for _, p := range Policies(n, dir) {
		if p.Document != nil && (!n.ClusterAdopted() || inUse(p.Path)) {
			r.YAML(p.Path, p.Document)
		}
	}
}

// Last is the file that was added last.
func (r *Rendering) Last() *File { return &r.Files[len(r.Files)-1] }
