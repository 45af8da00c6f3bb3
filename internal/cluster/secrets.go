package cluster

import (
	"encoding/base64"
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/yamldoc"
)

// minSecret keeps values such as "true" or "3", which are everywhere, from being masked.
const minSecret = 6

// Secrets lists the write-only values of a spec, to be masked wherever text leaves the engine.
func (s *Spec) Secrets() []string {
	var secrets []string
	var collect func(value any)
	collect = func(value any) {
		switch v := value.(type) {
		case string:
			if len(v) >= minSecret {
				secrets = append(secrets, v)
			}
		case int, int64, uint64, float64:
			collect(fmt.Sprint(v))
		case []any:
			for _, item := range v {
				collect(item)
			}
		case yamldoc.Map:
			for _, item := range v {
				collect(item)
			}
		}
	}
	collect(s.SecretValues)
	collect(s.SecretEngineConfig)
	for _, manifest := range s.SecretManifests {
		collect(payloads(manifest))
	}
	for _, r := range s.Registries {
		collect([]any{r.Access.Password, r.Access.Token, r.Access.BasicAuth()})
	}
	return secrets
}

// BasicAuth is the user and password as HTTP sends them, or empty.
func (a RegistryAccess) BasicAuth() string {
	if a.Username == "" {
		return ""
	}
	return base64.StdEncoding.EncodeToString([]byte(a.Username + ":" + a.Password))
}

// Public is the spec with a stand-in for each write-only value. The stand-ins
// change with SecretsVersion, and say nothing about the values.
func (s *Spec) Public() *Spec {
	standIn := "secret-" + s.SecretsVersion
	var hide func(value any) any
	hide = func(value any) any {
		switch v := value.(type) {
		case yamldoc.Map:
			if v == nil {
				return v
			}
			hidden := yamldoc.Map{}
			for key, item := range v {
				hidden[key] = hide(item)
			}
			return hidden
		case []any:
			hidden := make([]any, len(v))
			for i, item := range v {
				hidden[i] = hide(item)
			}
			return hidden
		case nil, bool:
			return v
		}
		return standIn
	}
	public := *s
	public.SecretValues, public.SecretEngineConfig = hide(s.SecretValues).(yamldoc.Map), hide(s.SecretEngineConfig).(yamldoc.Map)
	public.SecretManifests = map[string]string{}
	for name, manifest := range s.SecretManifests {
		public.SecretManifests[name] = outline(manifest, standIn)
	}
	public.Registries = slices.Clone(s.Registries)
	for i := range public.Registries {
		for _, secret := range []*string{&public.Registries[i].Access.Password, &public.Registries[i].Access.Token} {
			if *secret != "" {
				*secret = standIn
			}
		}
	}
	return &public
}
