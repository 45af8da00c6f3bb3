package plan

import "terraform-provider-cargoship/internal/distro"

// Contents are the files that each host should have, by key. Steps only name them, since one may hold a secret.
func (f *Fleet) Contents() map[string][]distro.File {
	contents := make(map[string][]distro.File, len(f.Hosts))
	for _, h := range f.Hosts {
		contents[h.Key] = h.Want.Files
	}
	return contents
}
