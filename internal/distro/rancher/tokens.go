package rancher

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-cargoship/internal/host"
)

// tokens are a cluster's, in the long form, which makes a joiner check the CA.
type tokens struct{ server, agent string }

func readTokens(ctx context.Context, c *host.Cluster) (tokens, error) {
	out, err := c.Leader.Output(ctx, "join_tokens")
	if err != nil {
		return tokens{}, fmt.Errorf("reading the cluster's tokens: %w", err)
	}
	server, agent, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return tokens{strings.TrimSpace(server), strings.TrimSpace(agent)}, nil
}

// shared reports whether the agent token is the server token, which joins
// controllers and decrypts the cluster's authorities. It is so unless one was set.
func (t tokens) shared() bool { return password(t.agent) == password(t.server) }

// tokensFor are those that a host joins with. An agent is never shown the server token, and gets the least that lets it join.
// Once a bootstrap token has expired, the kubelet's certificate admits the worker for as long as it has a Node.
func tokensFor(ctx context.Context, c *host.Cluster, product string, s side) (tokens, error) {
	all, err := readTokens(ctx, c)
	switch {
	case err != nil, s == serverSide:
		return tokens{server: all.server, agent: password(all.agent)}, err
	case !all.shared():
		return tokens{agent: all.agent}, nil
	}
	token, err := c.MintToken(ctx, product)
	if err != nil {
		return tokens{}, fmt.Errorf("creating a join token: %w", err)
	}
	if authority, _, long := strings.Cut(all.server, "::"); long && strings.HasPrefix(authority, "K10") {
		token = authority + "::" + token
	}
	return tokens{agent: token}, nil
}

// renewToken gives a worker of ours its token again. The file may have gone, and one that
// joined with a bootstrap token needs a new one once its Node is gone or its certificate expired.
func renewToken(ctx context.Context, m *host.Machine, product string) error {
	given, err := tokensFor(ctx, m.Cluster, product, agentSide)
	if err != nil {
		return err
	}
	return m.Do(ctx, "keep_token", "agent-token", given.agent)
}

// password is the short form of a token, which is K10<CA hash>::<user>:<password> in full.
func password(token string) string {
	if _, credentials, long := strings.Cut(token, "::"); long && strings.HasPrefix(token, "K10") {
		_, token, _ = strings.Cut(credentials, ":")
	}
	return token
}
