package host

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/yamldoc"
)

// MintToken makes a bootstrap token for one join, in the default group of the
// given engine. It expires by the controller's clock as well as ours, given the
// skew that a plan allows.
func (c *Cluster) MintToken(ctx context.Context, engine string) (string, error) {
	random := strings.ToLower(rand.Text())
	id, secret := random[:6], random[6:22]
	body, err := json.Marshal(yamldoc.Map{
		"metadata": yamldoc.Map{"name": "bootstrap-token-" + id},
		"type":     "bootstrap.kubernetes.io/token",
		"stringData": yamldoc.Map{
			"token-id": id, "token-secret": secret,
			"expiration":                     time.Now().Add(c.Timeout + 5*time.Minute).UTC().Format(time.RFC3339),
			"usage-bootstrap-authentication": "true",
			"auth-extra-groups":              "system:bootstrappers:" + engine + ":default-node-token",
		},
	})
	if err != nil {
		return "", err
	}
	return id + "." + secret, c.Via.Feed(ctx, body, "kube", "create", "--raw", "/api/v1/namespaces/kube-system/secrets", "-f", "-")
}
