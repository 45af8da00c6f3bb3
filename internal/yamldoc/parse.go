// Package yamldoc is the one place where YAML written by users is read, and
// where YAML for hosts is written. It accepts files as editors really save
// them, and bounds the work that one document can cause. Reading fails with an Error.
package yamldoc

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/bom"
	"terraform-provider-cargoship/internal/collection"
)

// Map is a YAML mapping. Nested mappings are Maps too, and lists are []any.
type Map = map[string]any

// Parse reads one document that is a mapping. An empty input gives nil.
func Parse(data []byte) (Map, error) {
	doc, err := single(data)
	if err != nil || doc == nil {
		return nil, err
	}
	return mapping(doc)
}

// ParseAll reads a stream of mappings, leaving out empty documents.
func ParseAll(data []byte) ([]Map, error) {
	docs, err := Documents(data)
	if err != nil {
		return nil, err
	}
	var maps []Map
	for _, doc := range docs {
		m, err := mapping(&doc)
		if err != nil {
			return nil, err
		}
		maps = append(maps, m)
	}
	return maps, nil
}

// Decode reads one document into out, by its yaml tags. Keys that out has no
// field for are ignored, and an empty input leaves out as it is.
func Decode(data []byte, out any) error {
	doc, err := single(data)
	if err != nil || doc == nil {
		return err
	}
	return doc.Decode(out)
}

// Document is one document of a stream, within the limits and not yet typed.
type Document struct{ root *yaml.Node }

// Decode stores the document in out, by its yaml tags.
func (d Document) Decode(out any) error {
	return fromLibrary(d.root.Decode(out))
}

// Text writes the document with each value spelled as it was, for a reader whose YAML differs from ours.
func (d Document) Text() []byte {
	text, _ := Marshal(d.root) // it has been parsed
	return text
}

// Items are those of the list under a key, each as a document that can be read alone.
func (d Document) Items(key string) (items []Document) {
	for pair := range slices.Chunk(d.root.Content, 2) {
		if pair[0].Value == key {
			for _, item := range withoutAliases(pair[1]).Content {
				items = append(items, Document{item})
			}
		}
	}
	return items
}

// withoutAliases is a copy in which each alias is written out, since its anchor may be in another item. The limits have bounded it.
func withoutAliases(n *yaml.Node) *yaml.Node {
	whole := *cmp.Or(n.Alias, n)
	whole.Anchor, whole.Content = "", collection.Map(whole.Content, withoutAliases)
	return &whole
}

// Replace gives the text under a path of keys another value, if it is there.
func (d Document) Replace(value string, path ...string) {
	for i := 0; d.root.Kind == yaml.MappingNode && i < len(d.root.Content); i += 2 {
		switch below := d.root.Content[i+1]; {
		case d.root.Content[i].Value != path[0]:
		case len(path) > 1:
			Document{below}.Replace(value, path[1:]...)
		default:
			d.root.Content[i+1] = &yaml.Node{Kind: yaml.ScalarNode, Value: value, Anchor: below.Anchor}
		}
	}
}

// Documents splits a stream, leaving out empty documents.
func Documents(data []byte) ([]Document, error) {
	text, err := utf8Text(data)
	if err != nil {
		return nil, err
	}
	var (
		docs    []Document
		budget  walker
		decoder = yaml.NewDecoder(bytes.NewReader(text))
	)
	for {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, pastedError(text, fromLibrary(err))
		}
		if len(node.Content) == 0 || node.Content[0].ShortTag() == "!!null" {
			continue
		}
		if err := budget.walk(node.Content[0], 1); err != nil {
			return nil, err
		}
		docs = append(docs, Document{node.Content[0]})
	}
}

func single(data []byte) (*Document, error) {
	docs, err := Documents(data)
	if err != nil || len(docs) == 0 {
		return nil, err
	}
	if len(docs) > 1 {
		return nil, errorAt(docs[1].root.Line, "a second YAML document starts here, and only one is allowed")
	}
	return &docs[0], nil
}

func mapping(doc *Document) (Map, error) {
	if doc.root.Kind != yaml.MappingNode {
		return nil, errorAt(doc.root.Line, `expected a mapping of "key: value" lines, found %s`, Shape(doc.root.Kind))
	}
	var m Map
	if err := doc.Decode(&m); err != nil {
		return nil, err
	}
	return m, nil
}

func utf8Text(data []byte) ([]byte, error) {
	if len(data) > MaxSize {
		return nil, errorAt(0, "the YAML is %d bytes, over the limit of %d MiB", len(data), MaxSize>>20)
	}
	text, number := bom.Decode(data), 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, Error{Fault: NotUTF8, Line: number, reason: "the text is not UTF-8; save the file as UTF-8"}
		}
	}
	return text, nil
}
