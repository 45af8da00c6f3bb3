package cluster

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/yamldoc"
)

// minSecret keeps values such as "true" or "3", which are everywhere, from being masked.
const minSecret = 6

// Secrets lists the write-only values of a spec, to be masked wherever text leaves the engine.
func (s *Spec) Secrets() []string {
	var secrets []string
	values := []any{s.SecretValues, s.SecretEngineConfig}
	for _, manifest := range s.SecretManifests {
		values = append(values, payloads(manifest))
	}
	for _, r := range s.Registries {
		values = append(values, r.Access.Password, r.Access.Token, r.Access.BasicAuth())
	}
	yamldoc.MapLeaves(values, func(leaf any) any {
		switch leaf.(type) {
		case string, int, int64, uint64, float64:
			// Of a flag's name=value, a program quotes the value alone.
			text := fmt.Sprint(leaf)
			_, value, _ := strings.Cut(text, "=")
			secrets = append(secrets, slices.DeleteFunc([]string{text, value}, func(s string) bool { return len(s) < minSecret })...)
		}
		return nil
	})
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
	hide := func(secret yamldoc.Map) yamldoc.Map {
		if secret == nil {
			return nil
		}
		return yamldoc.MapLeaves(secret, func(leaf any) any {
			if _, isFlag := leaf.(bool); isFlag || leaf == nil {
				return leaf
			}
			return standIn
		}).(yamldoc.Map)
	}
	public := *s
	public.SecretValues, public.SecretEngineConfig = hide(s.SecretValues), hide(s.SecretEngineConfig)
	public.SecretManifests = collection.MapValues(s.SecretManifests, func(manifest string) string { return outline(manifest, standIn) })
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
