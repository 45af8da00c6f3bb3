//go:build lab

package acceptance

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

const (
	requirement = "terraform {\n  required_providers {\n    cargoship = { source = \"" + providerSource + "\" }\n  }\n}\n"
	// prod takes more hosts, and more attributes.
	prod = "resource \"cargoship_cluster\" \"prod\" {\nname = \"prod\"\nhosts = {\nc1 = { address = \"192.0.2.11\", role = \"controller\" }\n%s}\n%s}\n"
)

// standIns replace what takes another provider, or a file of the reader's, with a value that validation does not know.
var standIns = [][2]string{
	{`provider "kubernetes" \{`, `locals {`},
	{`(?s)provider "libvirt" \{.*?\n\}|libvirt = \{[^\n]*`, ``},
	{`libvirt_domain\.|aws_instance\.`, `var.elsewhere.`},
	{`\bfile\("[^"]*"\)`, `var.elsewhere`},
}

// asModule adds what an example leaves to its reader.
func asModule(text string) string {
	for _, s := range standIns {
		text = regexp.MustCompile(s[0]).ReplaceAllString(text, s[1])
	}
	switch {
	case regexp.MustCompile(`^[cw]\d += `).MatchString(text):
		text = fmt.Sprintf(prod, text, "")
	case regexp.MustCompile(`^\w+ += `).MatchString(text):
		text = fmt.Sprintf(prod, "", text)
	case strings.Contains(text, "cargoship_cluster.prod") && !strings.Contains(text, `resource "cargoship_cluster" "prod"`):
		text += fmt.Sprintf(prod, "", "")
	}
	for _, use := range regexp.MustCompile(`\bvar\.(\w+)`).FindAllStringSubmatch(text, -1) {
		if declaration := fmt.Sprintf("variable %q", use[1]); !strings.Contains(text, declaration) {
			text += declaration + " {}\n"
		}
	}
	if !strings.Contains(text, "required_providers") {
		text += requirement
	}
	return text
}

// examples are the modules under examples/, and each block of HCL in the README and the guides.
func examples(t *testing.T) map[string]string {
	found := map[string]string{}
	must(t, filepath.WalkDir("../examples", func(file string, _ fs.DirEntry, err error) error {
		// machines.tf is all libvirt's, whose provider is not at hand. The platform example is applied as it stands.
		if err == nil && filepath.Ext(file) == ".tf" && !strings.HasSuffix(file, "libvirt/machines.tf") && !strings.Contains(file, "/platform/") {
			found[filepath.Base(filepath.Dir(file))] += readFile(t, file)
		}
		return err
	}))
	guides, err := filepath.Glob("../templates/guides/*.md")
	must(t, err)
	for _, page := range append(guides, "../README.md") {
		for i, block := range regexp.MustCompile("(?sm)^ *```hcl\n *(.*?)^ *```").FindAllStringSubmatch(readFile(t, page), -1) {
			found[fmt.Sprintf("%s block %d", filepath.Base(page), i+1)] = block[1]
		}
	}
	return found
}

// Their addresses are made up, so they are never planned.
func TestExamplesAreValid(t *testing.T) {
	t.Parallel()
	ctx, mirror, module := testContext(t), t.TempDir(), t.TempDir()
	cli := "tofu"
	must(t, lab.Mirror(mirror, providerBinary))
	run := func(text string, args ...string) error {
		writeFile(t, filepath.Join(module, "main.tf"), text, 0o644)
		tool, err := lab.Tool(ctx, cli)
		must(t, err)
		cmd := exec.CommandContext(ctx, tool, args...)
		cmd.Dir, cmd.Env = module, []string{"HOME=" + module, "CHECKPOINT_DISABLE=1"}
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s\n%s", err, out, text)
		}
		return nil
	}
	must(t, run(requirement, "init", "-plugin-dir="+mirror))
	equal(t, "an unknown attribute is caught", run(asModule("on_delete = \"forget\"\n"), "validate") != nil, true)

	all := examples(t)
	equal(t, "examples were found in both places", all["demo"] != "" && all["README.md block 1"] != "", true)
	for name, text := range all {
		if cli = "tofu"; strings.Contains(text, " identity = {") { // only Terraform has that
			cli = "terraform"
		}
		if err := run(asModule(text), "validate", "-no-color"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
