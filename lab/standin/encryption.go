//go:build linux

package main

// encryptionFile is relative to server/tls, like the other files that servers share.
const encryptionFile = "../cred/encryption-config.json"

// encrypt has k3s's API server encrypt Secrets if it is asked to. Without the key it cannot read those it stored so.
func (c *config) encrypt(flags map[string]string) error {
	if !c.on("secrets-encryption") {
		return nil
	}
	path := c.tls(encryptionFile)
	flags["encryption-provider-config"] = path
	if exists(path) {
		return nil
	}
	keys := object{"keys": []object{{"name": "aescbckey", "secret": []byte(randomHex(16))}}}
	return writeJSON(path, object{
		"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration",
		"resources": []object{{"resources": []string{"secrets"}, "providers": []object{{"aescbc": keys}, {"identity": object{}}}}},
	})
}
