package bundle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
	"terraform-provider-cargoship/internal/collection"
)

// The files at the root of a package.
const (
	DefinitionName = "distro.yaml"
	checksumsName  = "checksums.txt"
	signatureName  = "distro.bundle.sig"
)

func formatChecksums(entries []Entry) []byte {
	lines := collection.Map(entries, func(e Entry) string { return e.Digest + " " + e.Path + "\n" })
	slices.Sort(lines)
	return []byte(strings.Join(lines, ""))
}

func parseChecksums(data []byte) (map[string]string, error) {
	sums, number := map[string]string{}, 0
	for line := range strings.Lines(string(data)) {
		number++
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		if len(fields) != 2 || !blob.IsSum(fields[0]) {
			return nil, fmt.Errorf("%s line %d is not a SHA-256 and a path", checksumsName, number)
		}
		if _, twice := sums[fields[1]]; twice {
			return nil, fmt.Errorf("%s lists %q twice", checksumsName, fields[1])
		}
		sums[fields[1]] = fields[0]
	}
	return sums, nil
}

func (l layout) definition() (Definition, error) {
	e, ok := l[DefinitionName]
	if !ok {
		return Definition{}, errors.New("the archive has no distro.yaml at its root; build a package with `package create`")
	}
	def, err := parseBuilt(e.Data)
	if err != nil {
		return def, fmt.Errorf("%s: %w", DefinitionName, err)
	}
	return def, nil
}

// Verify follows the chain from distro.yaml through checksums.txt to each
// file, and makes a package of the files that the chain covers.
func Verify(entries []Entry, from Archive) (*Package, error) {
	all := layoutOf(entries)
	def, err := all.definition()
	if err != nil {
		return nil, err
	}
	checksums, ok := all[checksumsName]
	if !ok {
		return nil, errors.New("the archive has no checksums.txt, so it cannot be verified; build it again with `package create`")
	}
	if got, want := checksums.Digest, def.Metadata.AggregateChecksum; got != want {
		return nil, tarfile.Damaged("%s has SHA-256 %s, but metadata.aggregateChecksum is %q", checksumsName, got, want)
	}
	sums, err := parseChecksums(checksums.Data)
	if err != nil {
		return nil, err
	}
	var covered []Entry
	for _, e := range entries {
		switch want, listed := sums[e.Path]; {
		case e.Path == DefinitionName, e.Path == checksumsName, e.Path == signatureName:
		case listed && want == e.Digest:
			covered = append(covered, e)
		case listed:
			return nil, tarfile.Damaged("%s has SHA-256 %s, but %s says %s", e.Path, e.Digest, checksumsName, want)
		case !bool(def.Build.Signed) || !slices.Contains(def.Build.ProvenanceFiles, e.Path):
			return nil, tarfile.Damaged("%s is not listed in %s", e.Path, checksumsName)
		}
	}
	p, err := New(def, covered...)
	if err != nil {
		return nil, err
	}
	p.Digest, p.archived, p.store = "sha256:"+all[DefinitionName].Digest, all, newStore(entries)
	p.store.archive = from
	return p, nil
}
