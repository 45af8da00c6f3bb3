package bundle

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Seal returns distro.yaml and checksums.txt for a package of these entries, and that package as a reader will find it.
// It refuses what Verify or Select would, and templates that no values could put right.
func Seal(def Definition, entries []Entry) ([]Entry, *Package, error) {
	checksums := NewEntry(checksumsName, formatChecksums(entries))
	def.APIVersion, def.Kind, def.Metadata.AggregateChecksum = currentAPIVersion, currentKind, checksums.Digest
	def.dropCredentials()
	text, err := yamldoc.Marshal(def)
	if err != nil {
		return nil, nil, err
	}
	seal := []Entry{NewEntry(DefinitionName, text), checksums}
	p, err := Verify(slices.Concat(entries, seal), Archive{})
	if err != nil {
		return nil, nil, err
	}
	if err := p.checkTemplates(); err != nil {
		return nil, nil, err
	}
	// Files with a condition may share a target: the values pick one.
	certain := *p
	certain.files = slices.DeleteFunc(slices.Clone(p.files), func(f packagedFile) bool { return f.selector.When != "" })
	for _, arch := range p.Architectures {
		for _, role := range []cluster.Role{cluster.Controller, cluster.Worker} {
			for _, family := range []Family{FamilyOther, FamilyDebian, FamilyEL} {
				if _, err := certain.Select(Target{Arch: arch, Role: role, Family: family}); errors.Is(err, errTargetClash) {
					return nil, nil, err
				}
			}
		}
	}
	return seal, p, nil
}

// dropCredentials leaves none in the definition that the package carries.
func (d *Definition) dropCredentials() {
	config := &d.Spec.Config
	urls := []*string{&d.Metadata.URL, &d.Metadata.Source, &d.Metadata.Documentation}
	for _, files := range [][]FileSpec{config.Files, config.OS.Files} {
		for i := range files {
			urls = append(urls, &files[i].Source, &files[i].ShasumFrom)
		}
	}
	for i := range config.Charts {
		urls = append(urls, &config.Charts[i].Source, &config.Charts[i].ShasumFrom)
	}
	for _, u := range urls {
		*u = WithoutCredentials(*u)
	}
}

// WithoutCredentials drops the parts of a URL that carry passwords and tokens.
func WithoutCredentials(source string) string {
	scheme, _, isURL := strings.Cut(source, "://")
	if !isURL {
		return source
	}
	u, err := url.Parse(source)
	if err != nil || splitsPassword(u) {
		return scheme + "://..."
	}
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	return u.String()
}

// splitsPassword reports whether u may have been meant as user:password@host,
// with a character in the password that ends a URL's host early.
func splitsPassword(u *url.URL) bool {
	rest := strings.ReplaceAll(u.Path, "@sha256:", "") + u.RawQuery + u.Fragment
	return (u.User != nil || strings.Contains(u.Host, ":")) && strings.Contains(rest, "@")
}
