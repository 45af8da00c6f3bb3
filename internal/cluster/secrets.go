package cluster

import (
	"encoding/base64"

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
