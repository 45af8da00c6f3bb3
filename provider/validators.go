package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/redact"
	"terraform-provider-cargoship/internal/yamldoc"
)

// valid turns a check of the engine's into a validator.
type valid func(string) error

var _ validator.String = valid(nil)

func (valid) Description(context.Context) string { return "must be well formed" }

func (v valid) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

func (v valid) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := v(req.ConfigValue.ValueString()); err != nil {
		reportAt(&resp.Diagnostics, req.Path, problem.InvalidValue.New("%s: %v.", req.Path, err).Advising(""))
	}
}

var validDuration valid = func(s string) error {
	d, err := time.ParseDuration(s)
	return redact.Require(err == nil && d > 0, s, `is not a positive duration such as "90s" or "10m"`)
}

// unquoted is a check of free text whose error repeats none of it. The CLI does
// not tell a provider which values are sensitive.
func unquoted(check valid) valid {
	return func(s string) error { return withoutValue(check(s)) }
}

func withoutValue(err error) error {
	if e, ok := errors.AsType[yamldoc.Error](err); ok {
		return errors.New(e.Discreet())
	} else if err != nil {
		return errors.New(redact.Reason(err, "the value"))
	}
	return nil
}

var validYAML valid = func(s string) error {
	_, err := yamldoc.Parse([]byte(s))
	return withoutValue(cmp.Or(yamldoc.CheckTyped([]byte(s)), err))
}

// validSecretYAML gives the line alone, since a parser's message may quote the text.
var validSecretYAML valid = func(s string) error {
	_, err := yamldoc.Parse([]byte(s))
	if typed := yamldoc.CheckTyped([]byte(s)); typed != nil || err == nil {
		return typed
	}
	place := ""
	if e, _ := errors.AsType[yamldoc.Error](err); e.Line > 0 {
		place = fmt.Sprintf("line %d ", e.Line)
	}
	return fmt.Errorf("it is not a YAML mapping %s(its text is secret, so no more is shown)", place)
}

// validManifest accepts Kubernetes objects whose Secrets pass the check.
func validManifest(secrets valid) valid {
	return func(s string) error {
		objects, err := cluster.Objects([]byte(s))
		switch {
		case err != nil:
			return withoutValue(err)
		case len(objects) == 0:
			return errors.New("the manifest declares no object; give it one, or take the entry out")
		}
		return secrets(s)
	}
}

var validEndpoint valid = func(s string) error {
	if u, err := url.Parse(s); err != nil || u.Scheme != "https" || u.User != nil || cluster.CheckServerName(u.Hostname()) != nil {
		return errors.New("give a URL such as https://api.example:6443, without credentials")
	}
	return nil
}

// sibling is another attribute of the same object.
func sibling(name string) path.Expression { return path.MatchRelative().AtParent().AtName(name) }

// parses accepts what a parser of the engine's does.
func parses[T any](parse func(string) (T, error)) valid {
	return func(s string) error {
		_, err := parse(s)
		return err
	}
}
