package distro

import (
	"slices"
	"sync"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Shared holds, for one plan, results that most hosts have in common. They must
// not be modified. A nil Shared works each out anew.
type Shared struct{ results sync.Map }

// remembered returns what work gave for an equal key. Each use has a key type of its own.
func remembered[K comparable, V any](s *Shared, key K, work func() (V, error)) (V, error) {
	if s == nil {
		return work()
	}
	result, known := s.results.Load(key)
	if !known {
		result, _ = s.results.LoadOrStore(key, sync.OnceValues(work))
	}
	return result.(func() (V, error))()
}

// ForCluster is a result that depends on nothing but the cluster's settings, its package and the key. Each use has a key type of its own.
func ForCluster[K comparable, V any](n Node, key K, work func() V) V {
	type scoped struct {
		key  K
		spec *cluster.Spec
		pkg  *bundle.Package
	}
	result, _ := remembered(n.Shared, scoped{key, n.Spec, n.Package}, func() (V, error) { return work(), nil })
	return result
}

// Document parses a host's file. One that is unreadable is as good as empty.
func (s *Shared) Document(content []byte) yamldoc.Map {
	type text string
	document, _ := remembered(s, text(content), func() (yamldoc.Map, error) { return yamldoc.Parse(content) })
	return document
}

// Common is a YAML file whose document depends on nothing but the cluster's settings and package.
func (n Node) Common(path string, document func() yamldoc.Map) (File, error) {
	type file string
	out := ForCluster(n, file(path), func() (out Rendering) {
		out.YAML(path, document())
		return out
	})
	return *out.Last(), out.Err
}

func (s *Shared) selection(p *bundle.Package, t bundle.Target) (bundle.Selection, error) {
	type choice struct {
		*bundle.Package
		bundle.Target
	}
	return remembered(s, choice{p, t}, func() (bundle.Selection, error) { return p.Select(t) })
}

// ForAllHosts is a check that depends on nothing but the cluster's settings and package. An engine can have one.
func (n Node) ForAllHosts(check func() problem.List) problem.List {
	type checked struct{}
	return slices.Clone(ForCluster(n, checked{}, check))
}
