package inventory

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	currentAPI = "colonel-byte.dev/v1alpha1"
	olderAPI   = "zarf.dev/v1alpha1"
)

// document returns the root of data, if that is an inventory.
func document(data []byte) (*node, error) {
	docs, err := yamldoc.Documents(data)
	err = cmp.Or(err, yamldoc.CheckTyped(data))
	if err != nil {
		return nil, unreadable(data, err)
	}
	if len(docs) == 0 {
		return nil, notInventory("an empty file")
	}
	root := &node{}
	if err := docs[0].Decode(root); err != nil {
		return nil, unreadable(data, err)
	}
	if got := otherDocument(root); got != "" {
		return nil, notInventory(got)
	}
	if len(docs) > 1 {
		return nil, fmt.Errorf("an inventory is one YAML document, and this file has %d; put the inventory in a file of its own", len(docs))
	}
	return root, nil
}

func notInventory(got string) error {
	return fmt.Errorf(`expected a cargoship inventory, got %s; give the YAML file that has "kind: Cluster" and lists the machines under spec.hosts`, got)
}

// otherDocument says what root is, unless it is an inventory.
func otherDocument(root *node) string {
	if root.kind != yaml.MappingNode {
		return yamldoc.Shape(root.kind)
	}
	kind, api := root.get("kind"), root.get("apiVersion")
	ours := slices.Contains([]string{"", currentAPI, olderAPI}, api.text)
	switch {
	case kind.text == "Distro", kind.text == "ZarfDistro":
		return "a package definition (distro.yaml)"
	case !ours && !kind.empty():
		return fmt.Sprintf("a manifest of kind %s with apiVersion %s, not %s", identifier(kind), identifier(api), currentAPI)
	case !ours:
		return fmt.Sprintf("a document with apiVersion %s, not %s", identifier(api), currentAPI)
	case kind.empty() && root.get("spec").get("hosts").empty():
		return "a mapping with neither a kind nor hosts under spec"
	case !kind.empty() && kind.text != "Cluster" && kind.text != "ZarfCluster":
		return "a document of kind " + identifier(kind)
	}
	return ""
}

var plainIdentifier = regexp.MustCompile(`^[\w./-]{1,64}$`)

// identifier quotes a kind or an apiVersion, if it has the form of one.
func identifier(n *node) string {
	if !plainIdentifier.MatchString(n.text) || looksSecret(n.text) {
		return "(malformed)"
	}
	return `"` + n.text + `"`
}

// unreadable explains a parser's error without the text that it may quote.
func unreadable(data []byte, err error) error {
	e, _ := errors.AsType[yamldoc.Error](err)
	switch {
	case e.Fault == yamldoc.NotUTF8 && bytes.IndexByte(data, 0) >= 0:
		return notInventory("binary data, or UTF-16 without a byte order mark (save that as UTF-8)")
	case e.Fault == yamldoc.NotUTF8, e.Fault == yamldoc.ControlCharacter:
		return notInventory("binary data, or text in another encoding (" + e.Discreet() + ")")
	}
	return fmt.Errorf("expected a cargoship inventory, got YAML that cannot be read (%s); correct the file", e.Discreet())
}
