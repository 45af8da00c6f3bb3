// Package redact masks secrets in text that people or logs will see.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Mask stands where a secret was.
const Mask = "<redacted>"

// minLine is the shortest line of a longer secret that is masked by itself.
const minLine = 8

var (
	wholeSecret = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)` +
		`|\bK10[0-9a-f]{64}::\S+` + // a k3s or RKE2 token
		`|\b[a-z0-9]{6}\.[a-z0-9]{16}\b`) // a bootstrap token
	// The prefix is the first group, and stays.
	labelledSecret = regexp.MustCompile(`(?i)((?:token|password|passwd|secret|(?:secret|access|private|certificate|join)[-_]?key|key-data|\bauth|authorization)` +
		`["']?(?:=|:[ \t]+| = |":)` +
		`|--[a-z-]*(?:token|password|secret|certificate-key) +)` +
		`(?:\[?"[^"\n]*"\]?|'[^'\n]*'|(?:Basic |Bearer )?[^\s"']+)`)
	// Kubernetes and kubeadm write a variable or a flag on two lines.
	namedSecret = regexp.MustCompile(`(?i)(name: \S*(?:token|password|passwd|secret|credential|access.?key)\S*\n[ \t]*value: ).+`)
	urlPassword = regexp.MustCompile(`(://[^/\s:@]*:)[^\s@]+@`)
)

// Text masks the given secrets, and whatever else looks like one.
func Text(text string, secrets ...string) string {
	// Longest first, or a secret inside another would leave the rest showing.
	for _, s := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if s != "" {
			text = strings.ReplaceAll(text, s, Mask)
		}
	}
	text = wholeSecret.ReplaceAllString(text, Mask)
	for _, s := range secrets { // a journal or a diff may show one of several lines, or indent them
		for line := range strings.Lines(s) {
			if line = strings.TrimSpace(line); len(line) >= minLine {
				text = strings.ReplaceAll(text, line, Mask)
			}
		}
	}
	text = namedSecret.ReplaceAllString(text, "${1}"+Mask)
	text = labelledSecret.ReplaceAllString(text, "${1}"+Mask)
	return urlPassword.ReplaceAllString(text, "${1}"+Mask+"@")
}

// The groups are the scheme, and the host with its path. Punctuation after a
// query is taken to be the sentence's.
var wholeURL = regexp.MustCompile(`([A-Za-z][A-Za-z0-9+.-]*://)(?:[^\s"/?#]*@)?([^\s"?#]*)(?:[?#](?:[^\s"]*[^\s"):;,.])?)?`)

// URLs takes the user info, query and fragment out of every URL in text.
func URLs(text string) string { return wholeURL.ReplaceAllString(text, "$1$2") }
