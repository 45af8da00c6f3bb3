package bundle

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/digest"
)

// Entry is one file of an archive.
type Entry struct {
	// Path is the place in the archive, such as os/0/kubeadm.
	Path string `json:"path"`
	Size int64  `json:"size"`
	// Digest is the SHA-256 of the content, in hex.
	Digest  string  `json:"digest"`
	Program Program `json:"program,omitempty"`
	// Data is the content where it is held in memory. It must be, for
	// images/index.json and the manifests that this leads to, and for values
	// files, the schema, templates and charts.
	Data []byte `json:"data,omitempty"`
}

// NewEntry makes an entry that holds its content.
func NewEntry(path string, data []byte) Entry {
	return Entry{Path: path, Size: int64(len(data)), Digest: digest.Sum(data), Data: append([]byte{}, data...)}
}

// layout is the entries of a package by path, its OCI image layout among them.
type layout map[string]Entry

func layoutOf(entries []Entry) layout {
	l := make(layout, len(entries))
	for _, e := range entries {
		l[e.Path] = e
	}
	return l
}

func (l layout) sorted() []Entry {
	return slices.SortedFunc(maps.Values(l), func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
}

func (l layout) find(name string) (Entry, error) {
	e, ok := l[name]
	if !ok {
		return e, fmt.Errorf("%s is missing from the package", name)
	}
	return e, nil
}

// held returns the content of an entry that Render needs.
func (l layout) held(name string) ([]byte, error) {
	e, err := l.find(name)
	if int64(len(e.Data)) != e.Size {
		return nil, fmt.Errorf("the content of %s was not read with the package", name)
	}
	return e.Data, err
}

// below returns the entries under a directory.
func below(sorted []Entry, dir string) []Entry {
	prefix := dir + "/"
	first, _ := slices.BinarySearchFunc(sorted, prefix, func(e Entry, name string) int { return strings.Compare(e.Path, name) })
	end := first
	for end < len(sorted) && strings.HasPrefix(sorted[end].Path, prefix) {
		end++
	}
	return sorted[first:end]
}
