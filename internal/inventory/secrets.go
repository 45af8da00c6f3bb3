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
		`|(?i:(?:api[-_]?key|password|\btoken|\bpass|\bpwd|\bpsk)["']?[ \t]*[:=][ \t]*\S)` +
		`|LS0tLS1CRUdJTi(?:BQUklW|BSU0Eg|BFQyBQ|BPUEVO)`) // a private key's PEM in base64

	// option is a command's argument whose value is the next one.
	option = regexp.MustCompile(`^--?[\w.-]+$`)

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
	case n.index > 0 && option.MatchString(n.parent.items[n.index-1].text):
		name = n.parent.items[n.index-1].text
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

// secrets recognises an inventory's secrets where they are used again.
type secrets struct {
	// named holds the scalars that are called a secret. within also holds those
	// inside a mapping or list that is, such as a user name beside a password.
	named, within map[position]bool
	texts         map[string]bool
}

// findSecrets looks in the registries' credentials and in the values.
func findSecrets(config *node) secrets {
	s := secrets{map[position]bool{}, map[position]bool{}, map[string]bool{}}
	for _, registry := range config.get("registries").items {
		s.note(registry.get("auth"), false)
	}
	s.note(config.get("values"), false)
	return s
}

func (s secrets) note(n *node, inside bool) {
	named := namedSecret(n)
	if couldBeSecret(n) && (named || inside) {
		s.within[n.position] = true
	}
	if couldBeSecret(n) && named {
		s.named[n.position] = true
		s.texts[n.text] = len(n.text) >= minSecret
	}
	for _, child := range n.children() {
		s.note(child, named || inside)
	}
}

// isSealed reports whether n is beyond doubt not to be returned: ciphertext, a
// private key, or an alias of a secret.
func (s secrets) isSealed(n *node) bool {
	return n.text != "" && (s.named[n.position] || sealed.MatchString(n.text))
}

// isSecret is the wider test for free-form values, which errs towards secrecy.
func (s secrets) isSecret(n *node) bool {
	return s.isSealed(n) || s.within[n.position] || s.texts[n.text] || namedSecret(n) || looksSecret(n.text) || looksSecret(n.key)
}
