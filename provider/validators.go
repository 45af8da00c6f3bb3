package provider

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-cargoship/internal/cluster"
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
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid value", fmt.Sprintf("%s: %v.", req.Path, err))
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

func validYAML() valid {
	return func(s string) error {
		_, err := yamldoc.Parse([]byte(s))
		return err
	}
}

// validSecretYAML gives the line alone, since a parser's message may quote the text.
func validSecretYAML() valid {
	return func(s string) error {
		if err := validYAML()(s); err != nil {
			return fmt.Errorf("it is not a YAML mapping %s(its text is secret, so no more is shown)", regexp.MustCompile(`line \d+`).FindString(err.Error())+" ")
		}
		return nil
	}
}

func validManifest() valid {
	return func(s string) error {
		objects, err := cluster.Objects([]byte(s))
		if err == nil && len(objects) == 0 {
			return errors.New("the manifest declares no object; give it one, or take the entry out")
		}
		return err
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
