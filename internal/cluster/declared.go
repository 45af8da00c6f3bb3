package cluster

import "terraform-provider-cargoship/internal/digest"

// Declared digests the settings of h that only a package can turn into files.
func (s *Spec) Declared(h Host) string {
	var registries []string
	for _, r := range s.Registries {
		a := r.Access
		access := digest.Fields(a.Username, a.Password, a.Token, a.CA, a.CertFile, a.KeyFile, a.InsecureSkipVerify)
		registries = append(registries, digest.Fields(r.Name, r.Mirrors, r.Rewrite, access))
	}
	return digest.Sum(digest.Spell(s.EngineConfig, h.EngineConfig, s.TLSSAN) + s.APIHost() +
		digest.Spell(s.Values, s.SecretValues, s.SecretEngineConfig, registries, h.Environment))
}
