package redact

import "regexp"

// The groups are the scheme, and the host with its path. Punctuation after a
// query is taken to be the sentence's.
var wholeURL = regexp.MustCompile(`([A-Za-z][A-Za-z0-9+.-]*://)(?:[^\s"/?#]*@)?([^\s"?#]*)(?:[?#](?:[^\s"]*[^\s"):;,.])?)?`)

// URLs takes the user info, query and fragment out of every URL in text.
func URLs(text string) string { return wholeURL.ReplaceAllString(text, "$1$2") }
