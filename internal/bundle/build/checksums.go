package build

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/yamldoc"
)

// rancherRelease matches a file of an official release of k3s or RKE2, and captures the release's directory.
var rancherRelease = regexp.MustCompile(
	`^(https://github\.com/(?:k3s-io/k3s|rancher/rke2)/releases/download/[^/]+/)(?:k3s|k3s-arm64|[\w.-]+-(?:amd64|arm64)\.tar[\w.]*)$`)

// pinReleases gives the files of such a release that have no checksum the list that is published beside them.
func pinReleases(def *bundle.Definition) {
	for _, files := range [][]bundle.FileSpec{def.Spec.Config.Files, def.Spec.Config.OS.Files} {
		for i, f := range files {
			if m := rancherRelease.FindStringSubmatch(f.Source); m != nil && f.Shasum+f.ShasumFrom == "" {
				if files[i].ShasumFrom = m[1] + "sha256sum-amd64.txt"; strings.Contains(path.Base(f.Source), "arm64") {
					files[i].ShasumFrom = m[1] + "sha256sum-arm64.txt"
				}
			}
		}
	}
}

// checkPinned refuses, before any is fetched, the downloads that nothing vouches for.
func checkPinned(d bundle.Definition) error {
	sources := d.PackedFiles()
	for i, chart := range d.Spec.Config.Charts {
		sources = append(sources, chart.File(i))
	}
	var unpinned strings.Builder
	for _, f := range sources {
		if isUnpinned(f) {
			fmt.Fprintf(&unpinned, "  %s (%s)\n", f.Field, bundle.WithoutCredentials(f.Source))
		}
	}
	if unpinned.Len() == 0 {
		return nil
	}
	return fmt.Errorf("these downloads have no checksum:\n%sGive each a shasumFrom, the URL of its publisher's checksum file, "+
		"or a shasum, the file's SHA-256. --trust-downloads takes them as they come over HTTPS, and prints each shasum", &unpinned)
}

func isUnpinned(f bundle.DeclaredFile) bool {
	return source.IsRemote(f.Source) && f.Shasum+f.ShasumFrom == ""
}

// fetch returns the source's path on this machine, once it has matched its checksum file.
func (b *builder) fetch(ctx context.Context, f bundle.DeclaredFile) (string, error) {
	if f.ShasumFrom == "" {
		local, err := b.locate(ctx, f.Source, f.Shasum != "")
		return local.path, err
	}
	list := bundle.WithoutCredentials(f.ShasumFrom)
	want, err := b.publishedSum(ctx, f)
	if err != nil {
		return "", fmt.Errorf("shasumFrom (%s): %w", list, err)
	}
	local, err := b.locate(ctx, f.Source, true)
	if err == nil && local.digest == "" {
		_, local.digest, err = blob.Load(ctx, io.Discard, local.path)
	}
	if err == nil && local.digest != want {
		return "", fmt.Errorf("its SHA-256 is %s, but %s says %s; it was damaged or altered, or the checksum file is another version's",
			local.digest, list, want)
	}
	return local.path, err
}

// publishedSum is what the entry's checksum file says of its source.
func (b *builder) publishedSum(ctx context.Context, f bundle.DeclaredFile) (string, error) {
	local, err := b.locate(ctx, f.ShasumFrom, false)
	if err != nil {
		return "", err
	}
	list, err := readHead(local.path, yamldoc.MaxSize)
	if err != nil {
		return "", err
	}
	name := filepath.ToSlash(f.Source)
	if u, err := url.Parse(f.Source); source.IsRemote(f.Source) {
		if err != nil {
			return "", source.ErrMalformedURL
		}
		name = u.Path
	}
	return FindChecksum(string(list), name)
}

// checksumLines are the forms of sha256sum, which marks binary mode with a star, and of BSD.
var checksumLines = []*regexp.Regexp{
	regexp.MustCompile(`^(?P<sum>[[:xdigit:]]{64})\s+\*?(?P<name>.+)$`),
	regexp.MustCompile(`^SHA256 ?\((?P<name>.+)\) ?= (?P<sum>[[:xdigit:]]{64})$`),
}

// FindChecksum finds the SHA-256 of the file at a slash-separated path in a
// publisher's list, which may also be one bare sum. Lists often name files by
// the directories of the machine that built them, so the names that share the
// most of the path's end count.
func FindChecksum(list, file string) (string, error) {
	if bare := strings.ToLower(strings.TrimSpace(list)); blob.IsSum(bare) {
		return bare, nil
	}
	var sums []string
	best := 1
	for line := range strings.Lines(list) {
		for _, form := range checksumLines {
			m := form.FindStringSubmatch(strings.TrimSpace(line))
			if m == nil {
				continue
			}
			shared := sharedEnd(m[form.SubexpIndex("name")], file)
			if shared > best {
				best, sums = shared, nil
			}
			if shared == best {
				sums = append(sums, strings.ToLower(m[form.SubexpIndex("sum")]))
			}
		}
	}
	switch sums = slices.Compact(sums); len(sums) {
	case 0:
		return "", fmt.Errorf("it holds no SHA-256 of %s", path.Base(file))
	case 1:
		return sums[0], nil
	}
	return "", fmt.Errorf("it holds more than one SHA-256 of %s", path.Base(file))
}

// sharedEnd counts the last elements that two paths have in common.
func sharedEnd(a, b string) int {
	as, bs := strings.Split(a, "/"), strings.Split(b, "/")
	n := 0
	for n < min(len(as), len(bs)) && as[len(as)-1-n] == bs[len(bs)-1-n] {
		n++
	}
	return n
}
