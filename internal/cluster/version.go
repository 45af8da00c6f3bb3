package cluster

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"terraform-provider-cargoship/internal/redact"
)

// Version is an engine release. The zero value means no engine.
type Version struct {
	Major, Minor, Patch int
	// Pre is "alpha", "beta" or "rc" on a pre-release, and PreNumber its count.
	Pre       string
	PreNumber int
	preDot    string
	// Flavor is "k3s", "rke2r" or empty, and Revision the number after it.
	Flavor   string
	Revision int
}

var versionPattern = regexp.MustCompile(
	`^v?(\d{1,4})\.(\d{1,4})\.(\d{1,4})(?:-(alpha|beta|rc)(\.?)(\d{1,4}))?(?:[-+~](k3s|rke2r)(\d{1,4})|\+[0-9A-Za-z.-]+)?$`)

// ParseVersion reads a package's spelling (1.35.3-k3s1) or a host's (v1.35.3+k3s1).
func ParseVersion(s string) (Version, error) {
	m := versionPattern.FindStringSubmatch(s)
	if m == nil {
		return Version{}, redact.Refuse(s, "is not an engine version such as 1.35.3, 1.35.3-k3s1 or 1.35.3-rke2r1")
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(m[i]) // an absent group counts as 0
		return n
	}
	return Version{
		Major: number(1), Minor: number(2), Patch: number(3),
		Pre: m[4], preDot: m[5], PreNumber: number(6),
		Flavor: m[7], Revision: number(8),
	}, nil
}

// IsZero reports whether v stands for no engine.
func (v Version) IsZero() bool { return v == Version{} }

// String is the spelling that hosts and nodes report.
func (v Version) String() string {
	s := fmt.Sprintf("v%d.%d.%d", v.Major, v.Minor, v.Patch)
	if v.Pre != "" {
		s += fmt.Sprintf("-%s%s%d", v.Pre, v.preDot, v.PreNumber)
	}
	if v.Flavor != "" {
		s += fmt.Sprintf("+%s%d", v.Flavor, v.Revision)
	}
	return s
}

// Compare orders releases. Unlike semver it counts the revision after the
// plus sign, and ranks it above the pre-release: rc1+rke2r3 follows +rke2r1.
func (v Version) Compare(o Version) int {
	final := func(pre string) string { return cmp.Or(pre, "z") }
	return cmp.Or(
		cmp.Compare(v.Major, o.Major), cmp.Compare(v.Minor, o.Minor), cmp.Compare(v.Patch, o.Patch),
		cmp.Compare(v.Revision, o.Revision),
		cmp.Compare(final(v.Pre), final(o.Pre)), cmp.Compare(v.PreNumber, o.PreNumber),
	)
}

// RancherReleases says which releases of k3s and RKE2 are Supported.
const RancherReleases = "v1.31.5 and later up to v1.36, but for v1.32.0"

// Supported reports whether a release of k3s or RKE2 is one of those whose source the provider follows.
// Before those of January 2025, an engine loaded image archives only as it started.
func (v Version) Supported() bool {
	return v.Major == 1 && v.Minor >= 31 && v.Minor <= 36 && v.Patch >= map[int]int{31: 5, 32: 1}[v.Minor]
}
