package backup

import (
	"bytes"
	"errors"
	"strings"

	"filippo.io/age"

	"terraform-provider-cargoship/internal/bom"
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
	recipients, err := age.ParseRecipients(bytes.NewReader(bom.Unindent(all)))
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
	identities, err := age.ParseIdentities(bytes.NewReader(bom.Unindent(text)))
	if err != nil {
		return nil, errors.New(`the identity is not the text of an age key, which has a line that begins with "AGE-SECRET-KEY-"`)
	}
	return identities, nil
}
