package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
)

// release is what the templates are filled in with.
type release struct {
	Distro        string
	Version       cluster.Version
	Architectures []string
	// Images is set for upstream only.
	Images kubeadmImages
}

// kubeadmImages are the tags that do not follow Kubernetes's own version.
type kubeadmImages struct{ Etcd, CoreDNS, Pause string }

// imagesByMinor follows cmd/kubeadm/app/constants in Kubernetes 1.x.
var imagesByMinor = map[int]kubeadmImages{
	32: {"3.5.24-0", "v1.11.3", "3.10"},
	33: {"3.5.24-0", "v1.12.0", "3.10"},
	34: {"3.6.5-0", "v1.12.1", "3.10.1"},
	35: {"3.6.6-0", "v1.13.1", "3.10.1"},
	36: {"3.6.8-0", "v1.14.2", "3.10.2"},
	37: {"3.7.0-0", "v1.14.6", "3.10.2"},
}

func newRelease(opts Options) (r release, err error) {
	var flavor, example string
	switch r.Distro = strings.ToLower(opts.Distro); r.Distro {
	case "k3s":
		flavor, example = "k3s", "v1.35.3+k3s1"
	case "rke2":
		flavor, example = "rke2r", "v1.35.3+rke2r1"
	case "upstream", "kubeadm", "kubernetes":
		r.Distro, example = "upstream", "v1.35.3"
	default:
		return r, fmt.Errorf("%q is not a distro; use k3s, rke2, or upstream for kubeadm", opts.Distro)
	}
	r.Version, err = cluster.ParseVersion(opts.Version)
	if err != nil || r.Version.Major != 1 || r.Version.Flavor != flavor || (flavor != "" && r.Version.Revision == 0) {
		return r, fmt.Errorf("%q is not a release of %s; write it in full, like %s", opts.Version, r.Distro, example)
	}
	if r.Distro != "upstream" && !r.Version.Supported() {
		return r, fmt.Errorf("%s %s is not supported; use one of %s", r.Distro, r.Version, cluster.RancherReleases)
	}
	if r.Distro == "upstream" {
		var known bool
		if r.Images, known = imagesByMinor[r.Version.Minor]; !known {
			minors := slices.Sorted(maps.Keys(imagesByMinor))
			return r, fmt.Errorf("the images of Kubernetes 1.%d are not known, only those of 1.%d to 1.%d; "+
				"start from one of these, and take the images from `kubeadm config images list`",
				r.Version.Minor, minors[0], minors[len(minors)-1])
		}
	}
	r.Architectures = slices.Compact(slices.Sorted(slices.Values(opts.Architectures)))
	if len(r.Architectures) == 0 {
		r.Architectures = []string{"amd64"}
	}
	for _, arch := range r.Architectures {
		if arch != "amd64" && arch != "arm64" {
			return r, fmt.Errorf("there is no official release for %q; use amd64 or arm64", arch)
		}
	}
	return r, nil
}

// PackageVersion is the spelling for file names and registry tags, which cannot hold a plus.
func (r release) PackageVersion() string {
	return strings.ReplaceAll(strings.TrimPrefix(r.Version.String(), "v"), "+", "-")
}

// URLVersion is the release's tag as part of a URL.
func (r release) URLVersion() string { return strings.ReplaceAll(r.Version.String(), "+", "%2B") }
