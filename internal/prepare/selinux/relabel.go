package selinux

import (
	"cmp"
	"context"
	"fmt"
	"regexp/syntax"
	"strings"
)

// relabel gives existing files the labels that the store now has for them.
func (c *change) relabel(ctx context.Context) error {
	var args []string
	for _, pattern := range c.ledger.Relabel {
		args = append(args, stem(pattern), pattern)
	}
	if len(args) == 0 {
		return nil
	}
	if err := c.Do(ctx, "relabel", args...); err != nil {
		return fmt.Errorf("relabelling files: %w", err)
	}
	c.ledger.Relabel = nil
	return nil
}

// stem is how every path that matches a pattern begins, as far as can be told.
func stem(pattern string) string {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return "/"
	}
	for re.Op == syntax.OpConcat {
		re = re.Sub[0]
	}
	if re.Op != syntax.OpLiteral || re.Flags&syntax.FoldCase != 0 || !strings.HasPrefix(string(re.Rune), "/") {
		return "/"
	}
	// Without its last slash, a directory's hidden files are found too.
	return cmp.Or(strings.TrimRight(string(re.Rune), "/"), "/")
}
