package backup

import (
	"errors"
	"strings"

	"filippo.io/age"
)

// IdentityVariable holds the identity that opens backups, unless one is given otherwise.
const IdentityVariable = "CARGOSHIP_BACKUP_IDENTITY"

// CheckRecipient accepts an age public key. Its error never quotes the text, which may be a private key.
func CheckRecipient(text string) error {
	_, err := parseRecipients([]string{text})
	return err
}

func parseRecipients(texts []string) ([]age.Recipient, error) {
	all := strings.Join(texts, "\n")
	if strings.Contains(strings.ToUpper(all), "AGE-SECRET-KEY-") {
		return nil, errors.New(`it is a private key; give its public key, which "age-keygen -y" prints`)
	}
	recipients, err := age.ParseRecipients(strings.NewReader(trimLines(all)))
	if err != nil {
		return nil, errors.New(`it is not an age public key, such as the "age1..." that age-keygen prints`)
	}
	return recipients, nil
}

// parseIdentities reads what age-keygen writes.
func parseIdentities(text string) ([]age.Identity, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("there is no identity to open it with; give the key that age-keygen wrote, in backup_identity or " + IdentityVariable)
	}
	identities, err := age.ParseIdentities(strings.NewReader(trimLines(text)))
	if err != nil {
		return nil, errors.New(`the identity is not the text of an age key, which has a line that begins with "AGE-SECRET-KEY-"`)
	}
	return identities, nil
}

// trimLines takes off what editors and indented heredocs put around a key.
func trimLines(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		out.WriteString(strings.TrimSpace(line) + "\n")
	}
	return out.String()
}
