package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/report/receipt"
	"terraform-provider-cargoship/internal/yamldoc"
)

// eachRelease runs a test on one file of what each release stored. Those files are never edited.
func eachRelease(t *testing.T, name string, test func(t *testing.T, file string, content []byte)) {
	releases, err := filepath.Glob("testdata/released/v*")
	if err != nil || len(releases) == 0 {
		t.Fatalf("no release was found: %v", err)
	}
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) {
			content, err := os.ReadFile(filepath.Join(release, name))
			check(t, err)
			test(t, filepath.Join(release, name), content)
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mustKeep fails unless now, as JSON, has every value of stored. It may have more.
func mustKeep(t *testing.T, stored []byte, now any) {
	t.Helper()
	text, err := json.Marshal(now)
	check(t, err)
	var was, is any
	check(t, json.Unmarshal(stored, &was))
	check(t, json.Unmarshal(text, &is))
	for _, place := range lost("", was, is) {
		t.Errorf("%s was lost or changed", place)
	}
}

func lost(place string, was, is any) (places []string) {
	switch was := was.(type) {
	case map[string]any:
		fields, _ := is.(map[string]any)
		for key := range was {
			places = append(places, lost(place+"."+key, was[key], fields[key])...)
		}
		return places
	case []any:
		if items, _ := is.([]any); len(items) == len(was) {
			for i := range was {
				places = append(places, lost(fmt.Sprintf("%s[%d]", place, i), was[i], items[i])...)
			}
			return places
		}
	}
	if !reflect.DeepEqual(was, is) {
		return []string{place}
	}
	return nil
}

func typeOf(a *tfprotov6.SchemaAttribute) string {
	if a.NestedType != nil {
		return "nested " + strings.ToLower(a.NestedType.Nesting.String())
	}
	return strings.ReplaceAll(a.Type.String(), "tftypes.", "")
}

var objectField = regexp.MustCompile(`"(\w+)":(\w+)`)

// takesMapOf reports whether a is a nested map that takes every value of typ, a map of flat objects.
func takesMapOf(a *tfprotov6.SchemaAttribute, typ string) bool {
	if typeOf(a) != "nested map" || !strings.HasPrefix(typ, "Map[Object[") {
		return false
	}
	missing := map[string]string{}
	for _, field := range objectField.FindAllStringSubmatch(typ, -1) {
		missing[field[1]] = field[2]
	}
	for _, nested := range a.NestedType.Attributes {
		if nested.Optional && missing[nested.Name] == typeOf(nested) {
			delete(missing, nested.Name)
		}
	}
	return len(missing) == 0
}

func useOf(a *tfprotov6.SchemaAttribute) string {
	switch {
	case a.Required:
		return "required"
	case a.Optional:
		return "optional"
	}
	return "computed"
}

// SNAPSHOT_RELEASE=v0.2.0 writes the snapshot of a new release.
func TestReleasedSchemaStillHolds(t *testing.T) {
	now := allAttributes(t)
	if release := os.Getenv("SNAPSHOT_RELEASE"); release != "" {
		var lines strings.Builder
		for _, name := range slices.Sorted(maps.Keys(now)) {
			fmt.Fprintf(&lines, "%s\t%s\t%s\n", name, useOf(now[name]), typeOf(now[name]))
		}
		check(t, os.WriteFile(filepath.Join("testdata/released", release, "schema.tsv"), []byte(lines.String()), 0o644))
	}
	eachRelease(t, "schema.tsv", func(t *testing.T, _ string, content []byte) {
		released := map[string]bool{}
		for line := range strings.Lines(string(content)) {
			f := strings.Split(strings.TrimSpace(line), "\t")
			name, use, typ := f[0], f[1], f[2]
			released[name], released[parentOf(name)] = true, true
			switch a := now[name]; {
			case a == nil:
				t.Errorf("%s is gone", name)
			case typeOf(a) != typ && !takesMapOf(a, typ):
				t.Errorf("%s was %s, and is %s", name, typ, typeOf(a))
			case useOf(a) != use && useOf(a) != "optional":
				t.Errorf("%s was %s, and is %s", name, use, useOf(a))
			}
		}
		for name, a := range now {
			if a.Required && !released[name] && released[parentOf(name)] {
				t.Errorf("%s is new and required, which breaks every configuration without it", name)
			}
		}
	})
}

func parentOf(name string) string { return name[:strings.LastIndex(name, ".")] }

func TestReleasedStateOpensWhole(t *testing.T) {
	eachRelease(t, "state.json", func(t *testing.T, _ string, content []byte) {
		var state struct {
			Resources []struct {
				Type      string
				Instances []struct {
					SchemaVersion int64 `json:"schema_version"`
					Attributes    json.RawMessage
					Private       []byte
				}
			}
		}
		check(t, json.Unmarshal(content, &state))
		name, stored := state.Resources[0].Type, state.Resources[0].Instances[0]

		server, schemas := serve(t)
		raw := &tfprotov6.RawState{JSON: stored.Attributes}
		resp, err := server.UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{TypeName: name, Version: stored.SchemaVersion, RawState: raw})
		if err != nil || len(resp.Diagnostics) > 0 {
			t.Fatalf("%v %+v", err, resp.Diagnostics)
		}
		typ := schemas.ResourceSchemas[name].ValueType()
		opened, err := resp.UpgradedState.Unmarshal(typ)
		check(t, err)
		// Unlike the framework, this fails on an attribute that the schema no longer has.
		want, err := raw.UnmarshalWithOpts(typ, tfprotov6.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: false}})
		check(t, err)
		if differences, err := opened.Diff(want); err != nil || len(differences) > 0 {
			t.Errorf("%v %v", err, differences)
		}

		var keys storedKeys
		check(t, json.Unmarshal(stored.Private, &keys))
		var diags diag.Diagnostics
		p := readPrivate(t.Context(), keys, &diags)
		if diags.HasError() || len(p.Applied) == 0 {
			t.Fatalf("private state: %+v %v", p, diags)
		}
		mustKeep(t, keys[privateKey], p)
	})
}

// storedKeys is private state as a state file has it.
type storedKeys map[string][]byte

func (k storedKeys) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) {
	return k[key], nil
}

func (k storedKeys) SetKey(_ context.Context, key string, value []byte) diag.Diagnostics {
	k[key] = value
	return nil
}

func TestReleasedRecordOpensWhole(t *testing.T) {
	eachRelease(t, "record.json", func(t *testing.T, _ string, content []byte) {
		r, err := record.Parse(content)
		check(t, err)
		mustKeep(t, content, r)
	})
}

func TestReleasedReceiptOpensWhole(t *testing.T) {
	eachRelease(t, "receipt.json", func(t *testing.T, _ string, content []byte) {
		r, err := receipt.Read(strings.NewReader(string(content)))
		check(t, err)
		mustKeep(t, content, r)
	})
}

// package.json says what a controller gets from the package beside it, with the value greeting set to "hello".
func TestReleasedPackageOpensWhole(t *testing.T) {
	eachRelease(t, "package.json", func(t *testing.T, file string, want []byte) {
		opened, err := source.Client{}.Open(t.Context(), filepath.Join(filepath.Dir(file), "package.tar.zst"), source.Options{CacheDir: t.TempDir()})
		check(t, err)
		defer closePackage(opened)
		pkg, err := opened.Render(bundle.Inputs{Values: []yamldoc.Map{{"greeting": "hello"}}})
		check(t, err)
		selection, err := pkg.Select(bundle.Target{Arch: "amd64", Role: "controller"})
		check(t, err)
		type placed struct{ Target, Mode, Content string }
		got := struct {
			Distro, EngineVersion, Digest string
			Config                        yamldoc.Map
			Files                         []placed
		}{pkg.Distro, pkg.EngineVersion, pkg.Digest, pkg.Engine.Config, nil}
		for _, f := range selection.Files {
			content, err := pkg.Content(t.Context(), f)
			check(t, err)
			text, err := io.ReadAll(content)
			check(t, errors.Join(err, content.Close()))
			got.Files = append(got.Files, placed{f.Target, f.Mode.String(), string(text)})
		}
		mustKeep(t, want, got)
	})
}
