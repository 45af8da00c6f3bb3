package survey

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/remote"
)

//go:embed dry_run.sh
var dryRunScript string

// Draft is an object that a plan would apply.
type Draft struct {
	// Manifest is the entry that declares it.
	Manifest string
	Object   cluster.Object
	// Text may be secret.
	Text string
}

// Rejection is the API's answer to a draft, without any value that it quotes.
type Rejection struct {
	Manifest string
	Object   cluster.Object
	Ground   Ground
	// Reasons name fields and what is wrong with them.
	Reasons []string
}

// Ground is what a rejection rests on.
type Ground int

// The grounds.
const (
	// ByRules is by the object's schema or limits.
	ByRules Ground = iota
	UnknownKind
	NoNamespace
	// ByPolicy is by a webhook, a quota or pod security.
	ByPolicy
)

// complaints are those that applying would meet too. Each reason is a template over its pattern's groups.
var complaints = []struct {
	ground  Ground
	pattern *regexp.Regexp
	reason  string
}{
	{ByRules, regexp.MustCompile(`\.(\S+): field not declared in schema`), "$1 is no known field"},
	{ByRules, regexp.MustCompile(`unknown field \\?"([\w.\[\]-]+)`), "$1 is no known field"},
	{ByRules, regexp.MustCompile(`\.(\S+): expected (string|numeric|boolean|list|map)`), "$1 must be of type $2"},
	{ByRules, regexp.MustCompile(`Go struct field \w*\.?(\S+) of type (\w+)`), "$1 must be of type $2"},
	{ByRules, regexp.MustCompile(`\.(\S+): (duplicate entries|element \d+: associative list)`), "$1 has an item twice, or one without its key"},
	{ByRules, regexp.MustCompile(`(?:is invalid: \[?|, |\* )([\w.\[\]-]+): (\w+ value|Forbidden|Too long|Too many|Not found)`), "$1: $2"},
	{ByRules, regexp.MustCompile(`field is immutable`), "a field cannot change once the object exists"},
	{ByRules, regexp.MustCompile(`quantities must match`), "a quantity is malformed"},
	{ByRules, regexp.MustCompile(`entity too large|RequestEntityTooLarge`), "it is too large"},
	{UnknownKind, regexp.MustCompile(`no matches for kind`), "the API has no such kind in that apiVersion"},
	{NoNamespace, regexp.MustCompile(`namespaces "[^"]*" not found`), "its namespace does not exist"},
	{ByPolicy, regexp.MustCompile(`denied (the )?request|violates PodSecurity|exceeded quota`), "an admission policy denies it"},
}

// selector picks an item of a list by values from the manifest.
var selector = regexp.MustCompile(`\[\w+=[^\]]*\]`)

func (p Prober) dryRun(ctx context.Context, conn remote.Conn, drafts []Draft) (rejections []Rejection, _ error) {
	call := "find_engine && first=0 && probe_drafts"
	for _, d := range drafts {
		call += " " + remote.Quote(d.Text)
	}
	s, err := Prober{p.script + dryRunScript}.run(ctx, conn, call)
	for i, d := range drafts {
		if r := rejectionOf(d, string(s[fmt.Sprint("rejected ", i)])); len(r.Reasons) > 0 {
			rejections = append(rejections, r)
		}
	}
	return rejections, err
}

func rejectionOf(d Draft, answer string) Rejection {
	r, answer := Rejection{Manifest: d.Manifest, Object: d.Object}, selector.ReplaceAllString(answer, "[]")
	for _, c := range complaints {
		for _, at := range c.pattern.FindAllStringSubmatchIndex(answer, -1) {
			r.Ground, r.Reasons = c.ground, append(r.Reasons, string(c.pattern.ExpandString(nil, c.reason, answer, at)))
		}
	}
	r.Reasons = collection.Unique(slices.Sorted(slices.Values(r.Reasons)))
	return r
}
