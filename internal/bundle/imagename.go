package bundle

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// imageName is a reference as containerd spells it.
type imageName struct{ repository, tag, digest string }

func parseImageName(reference string) (imageName, error) {
	parsed, err := name.ParseReference(reference)
	if err != nil {
		return imageName{}, fmt.Errorf("%q is not an image reference such as registry.k8s.io/pause:3.10", reference)
	}
	registry := parsed.Context().RegistryStr()
	if registry == name.DefaultRegistry {
		registry = "docker.io"
	}
	n := imageName{repository: registry + "/" + parsed.Context().RepositoryStr()}
	tagged, digest, pinned := strings.Cut(reference, "@")
	if colon := strings.LastIndex(tagged, ":"); colon > strings.LastIndex(tagged, "/") {
		n.tag = tagged[colon+1:]
	} else if !pinned {
		n.tag = name.DefaultTag
	}
	n.digest = digest
	return n, nil
}

func (n imageName) String() string {
	full := n.repository
	if n.tag != "" {
		full += ":" + n.tag
	}
	if n.digest != "" {
		full += "@" + n.digest
	}
	return full
}

// lookups are the names a runtime may ask for. It drops the tag from a
// reference that has a digest too.
func (n imageName) lookups() []string {
	var names []string
	if n.tag != "" {
		names = append(names, n.repository+":"+n.tag)
	}
	if n.digest != "" {
		names = append(names, n.repository+"@"+n.digest)
	}
	return names
}

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9._-]`)

// FileName is text with an underscore for each character that a file's name should not have.
func FileName(text string) string { return unsafeInFileName.ReplaceAllString(text, "_") }

// imageExtensions are by compression.
var imageExtensions = map[string]string{"": ".tar", "none": ".tar", "gz": ".tar.gz", "zstd": ".tar.zst"}

// FullImageName spells a reference with its registry, and with the tag that it implies.
func FullImageName(reference string) (string, error) {
	n, err := parseImageName(reference)
	return n.String(), err
}
