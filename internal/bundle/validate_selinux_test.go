package bundle_test

import (
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/bundle"
)

func TestPolicyAndRulesAreValidated(t *testing.T) {
	for settings, want := range map[string]string{
		`selinux: {modules: [{name: a.b-c, cil: x}, {name: a.b-c, cil: x, priority: 1}], booleans: {a_b: on}}`: "",
		`selinux: {fileContexts: [{path: '/a/(?!b)$(id)\x20', type: a_t}, {path: /b, type: <<none>>}]}`:        "",
		`fapolicyd: "# c\n%s=a,b\n\nallow perm=any exe=%s : all\ndeny_audit all all"`:                          "",

		`selinux: {modules: [{name: ../a, cil: x}]}`:                                             "not a module's name",
		`selinux: {modules: [{name: a, cil: " "}]}`:                                              "source text",
		`selinux: {modules: [{name: a, cil: x, priority: 1000}]}`:                                "1 to 999",
		`selinux: {modules: [{name: a, cil: x}, {name: a, cil: y, priority: 400}]}`:              "modules[1]: \"a\" is listed twice",
		`selinux: {booleans: {"a\nb": true}}`:                                                    "not a boolean's name",
		`selinux: {fileContexts: [{path: -e, type: a_t}]}`:                                       "begin with /",
		`selinux: {fileContexts: [{path: "/a\nboolean", type: a_t}]}`:                            "without spaces or quotes",
		`selinux: {fileContexts: [{path: "/a'", type: a_t}]}`:                                    "without spaces or quotes",
		`selinux: {fileContexts: [{path: "/a(", type: a_t}]}`:                                    "not a regular expression",
		`selinux: {fileContexts: [{path: /a, type: "$(id)"}]}`:                                   "not a type's name",
		`selinux: {fileContexts: [{path: /a, type: a_t, fileType: d}]}`:                          "not one of",
		`selinux: {fileContexts: [{path: /a, type: a_t}, {path: /a, type: b_t, fileType: all}]}`: "listed twice",
		`fapolicyd: "\npermit all : all"`:                                                        "line 2: \"permit\" is neither a decision",
		`fapolicyd: "allow perm=write all : all"`:                                                "not perm=open",
		`fapolicyd: "allow perm=any all :"`:                                                      "a subject and an object",
		`fapolicyd: "allow perm=any all : /opt"`:                                                 "neither all nor name=value",
		`fapolicyd: "allow perm=any all : all\r\n"`:                                              "carriage return",
	} {
		var o bundle.OS
		must(t, yaml.Unmarshal([]byte(settings), &o))
		if err := o.Validate(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}
