package inventory

import (
	"regexp"
	"strings"

	"terraform-provider-cargoship/internal/redact"
)

var (
	// sealed is ciphertext of Ansible Vault, age or SOPS, or a private key.
	sealed = regexp.MustCompile(`\$ANSIBLE_VAULT|BEGIN AGE ENCRYPTED FILE|ENC\[AES|PRIVATE KEY|AGE-SECRET-KEY-`)
	// credential is what package redact does not know of.
	credential = regexp.MustCompile(`https?://[^/\s@]+@` +
		`|\beyJ[\w-]{8,}` + // JSON in base64: a JWT, a Docker configuration
		`|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abp]-|hvs\.|AKIA|tskey-)[\w-]{12,}` +
		`|\b(?:Bearer|Basic) [\w.+/=-]{12,}` +
		`|LS0tLS1CRUdJTi(?:BQUklW|BSU0Eg|BFQyBQ|BPUEVO)`) // a private key's PEM in base64

	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separator = regexp.MustCompile(`[^a-z]+`)

	// These match a key as words gives it.
	secretName = regexp.MustCompile(`password|passwd|passphrase|token|secret|credential|dockerconfig` +
		`|(?:api|access|private|license|encryption) ?key|\bkey data\b|\b(?:pass|pwd|pw|psk|creds|keys)$`)
	secretScalarName = regexp.MustCompile(`(?:key|\bauth|authorization|\bsalt|\bdsn)$`)
	// aboutSecret is a key that points at a secret or describes one.
	aboutSecret = regexp.MustCompile(`\bexisting|\bpull secrets?$|\b(?:public|topology|label) keys?$` +
		`|\b(?:names?|namespace|ref|file|path|dir|type|ttl|length|provider|enabled)$`)
)

// words spells adminPassword and ADMIN_PASSWORD alike, as "admin password".
func words(key string) string {
	spaced := strings.ToLower(wordStart.ReplaceAllString(key, "$1 $2"))
	return strings.TrimSpace(separator.ReplaceAllString(spaced, " "))
}

// looksSecret judges text by its form alone.
func looksSecret(text string) bool {
	return sealed.MatchString(text) || credential.MatchString(text) || redact.Text(text) != text
}

// namedSecret judges a value by what it is called.
func namedSecret(n *node) bool {
	if n.parent == nil {
		return false
	}
	name, siblings := n.key, n.parent.fields
	switch {
	case name == "value" && siblings["name"] != nil: // an environment variable
		name = siblings["name"].text
	case name == "key" && (siblings["operator"] != nil || siblings["effect"] != nil || strings.HasSuffix(n.parent.key, "Ref")):
		return false // of a toleration, a selector or a reference
	}
	name = words(name)
	secret := secretName.MatchString(name) || n.text != "" && secretScalarName.MatchString(name)
	return secret && !aboutSecret.MatchString(name) && n.find(couldBeSecret) != nil
}

func couldBeSecret(n *node) bool {
	_, isFlag := n.value.(bool)
	return n.text != "" && !isFlag
}

// minSecret keeps short words, which are everywhere, from counting as copies.
const minSecret = 6

// findSecrets notes the secrets of the registries and the values.
func (r *reader) findSecrets(config *node) {
	r.secretAt, r.secretTexts = map[position]bool{}, map[string]bool{}
	for _, section := range []string{"registries", "values"} {
		r.noteSecrets(config.get(section))
	}
}

// noteSecrets takes scalars alone: a mapping of credentials also holds user
// and host names, which are rightly used again.
func (r *reader) noteSecrets(n *node) {
	if couldBeSecret(n) && namedSecret(n) {
		r.secretAt[n.position] = true
		if len(n.text) >= minSecret {
			r.secretTexts[n.text] = true
		}
	}
	for _, child := range n.children() {
		r.noteSecrets(child)
	}
}

// isSealed reports whether n is beyond doubt not to be returned: ciphertext, a
// private key, or an alias of a secret.
func (r *reader) isSealed(n *node) bool {
	return n.text != "" && (r.secretAt[n.position] || sealed.MatchString(n.text))
}

// isSecret is the wider test for free-form values, which errs towards secrecy.
func (r *reader) isSecret(n *node) bool {
	return r.isSealed(n) || r.secretTexts[n.text] || namedSecret(n) || looksSecret(n.text) || looksSecret(n.key)
}
