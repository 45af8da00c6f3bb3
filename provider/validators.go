package provider

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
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
		reportAt(&resp.Diagnostics, req.Path, problem.InvalidValue.New("%s: %v.", req.Path, err))
	}
}

func validPort() []validator.Int64 { return []validator.Int64{int64validator.Between(1, 65535)} }

func validDuration() valid {
	return func(s string) error {
		if d, err := time.ParseDuration(s); err != nil || d <= 0 {
			return fmt.Errorf(`%q is not a positive duration such as "90s" or "10m"`, s)
		}
		return nil
	}
}

var (
	// quotation is what a check repeats of its input: in Go's quotes, or in the YAML parser's.
	quotation  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|` + "`[^`]*`")
	lineNumber = regexp.MustCompile(`line \d+`)
)

// unquoted is a check of free text whose error repeats none of it. The CLI does
// not tell a provider which values are sensitive.
func unquoted(check valid) valid {
	return func(s string) error {
		err := check(s)
		if err == nil {
			return nil
		}
		return errors.New(quotation.ReplaceAllStringFunc(err.Error(), func(quoted string) string {
			inner := strings.TrimSuffix(quoted[1:len(quoted)-1], "...")
			if len(inner) > 1 && (strings.Contains(s, inner) || strings.Contains(strconv.Quote(s), inner)) {
				return "the value"
			}
			return quoted
		}))
	}
}

func validYAML() valid {
	return unquoted(func(s string) error {
		_, err := yamldoc.Parse([]byte(s))
		return err
	})
}

// validSecretYAML gives the line alone, since a parser's message may quote the text.
func validSecretYAML() valid {
	return func(s string) error {
		if err := validYAML()(s); err != nil {
			return fmt.Errorf("it is not a YAML mapping %s(its text is secret, so no more is shown)", lineNumber.FindString(err.Error())+" ")
		}
		return nil
	}
}

// validManifest accepts Kubernetes objects whose Secrets pass the check.
func validManifest(secrets valid) valid {
	return func(s string) error {
		objects, err := cluster.Objects([]byte(s))
		switch {
		case err != nil:
			return unquoted(func(string) error { return err })(s)
		case len(objects) == 0:
			return errors.New("the manifest declares no object; give it one, or take the entry out")
		}
		return secrets(s)
	}
}

func validEndpoint() valid {
	return func(s string) error {
		if u, err := url.Parse(s); err != nil || u.Scheme != "https" || u.User != nil || cluster.CheckServerName(u.Hostname()) != nil {
			return errors.New("give a URL such as https://api.example:6443, without credentials")
		}
		return nil
	}
}

// parses accepts what a parser of the engine's does.
func parses[T any](parse func(string) (T, error)) valid {
	return func(s string) error {
		_, err := parse(s)
		return err
	}
}
