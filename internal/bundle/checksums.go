package bundle

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	definitionName = "distro.yaml"
	checksumsName  = "checksums.txt"
	signatureName  = "distro.bundle.sig"
)

func formatChecksums(entries []Entry) []byte {
	lines := make([]string, len(entries))
	for i, e := range entries {
		lines[i] = e.Digest + " " + e.Path + "\n"
	}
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
		if len(fields) != 2 || !sha256Pattern.MatchString(fields[0]) {
			return nil, fmt.Errorf("%s line %d is not a SHA-256 and a path", checksumsName, number)
		}
		if _, twice := sums[fields[1]]; twice {
			return nil, fmt.Errorf("%s lists %q twice", checksumsName, fields[1])
		}
		sums[fields[1]] = fields[0]
	}
	return sums, nil
}

// verify follows the chain from distro.yaml through checksums.txt to each
// file, and makes a package of the files that the chain covers.
func verify(entries []Entry) (*Package, error) {
	find := func(name string) int { return slices.IndexFunc(entries, func(e Entry) bool { return e.Path == name }) }
	definition, checksums := find(definitionName), find(checksumsName)
	if definition < 0 {
		return nil, errors.New("the archive has no distro.yaml at its root; build a package with `package create`")
	}
	def, err := parseBuilt(entries[definition].Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", definitionName, err)
	}
	if checksums < 0 {
		return nil, errors.New("the archive has no checksums.txt, so it cannot be verified; build it again with `package create`")
	}
	if got, want := entries[checksums].Digest, def.Metadata.AggregateChecksum; got != want {
		return nil, damaged("%s has SHA-256 %s, but metadata.aggregateChecksum is %q", checksumsName, got, want)
	}
	sums, err := parseChecksums(entries[checksums].Data)
	if err != nil {
		return nil, err
	}
	var covered []Entry
	for _, e := range entries {
		switch want, listed := sums[e.Path]; {
		case e.Path == definitionName, e.Path == checksumsName, e.Path == signatureName:
		case listed && want == e.Digest:
			covered = append(covered, e)
		case listed:
			return nil, damaged("%s has SHA-256 %s, but %s says %s", e.Path, e.Digest, checksumsName, want)
		case !bool(def.Build.Signed) || !slices.Contains(def.Build.ProvenanceFiles, e.Path):
			return nil, damaged("%s is not listed in %s", e.Path, checksumsName)
		}
	}
	p, err := New(def, covered...)
	if err != nil {
		return nil, err
	}
	p.Digest, p.store.signature = "sha256:"+entries[definition].Digest, signatureIn(entries)
	return p, nil
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w; the package is damaged or was altered, so fetch or build it again", fmt.Errorf(format, args...))
}
