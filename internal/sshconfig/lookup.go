package sshconfig

import (
	"cmp"
	"os"
	"os/user"
	"path"
	"slices"
	"strings"
)

// lookup gathers the lines that apply to one address, by their keyword in lower case. The first of each counts.
type lookup struct {
	address string
	lines   map[string][]line
	// doubtful are the lines under a Match that cannot be judged, where no earlier one has settled their keyword.
	doubtful []line
	// wantsFinal is set by a Match that asks for a second pass, and final during that pass, in which Host goes by the host's real name.
	wantsFinal, final bool
}

// verdict is whether a block applies.
type verdict int

const (
	no verdict = iota
	perhaps
	yes
)

func (l *lookup) read(blocks blockList) {
	if l.walk(blocks, yes); l.wantsFinal || !isOff(l.first("canonicalizehostname")) {
		l.lines["hostname"], l.final = []line{{keyword: "hostname", words: []string{strings.ReplaceAll(l.hostName(), "%", "%%")}}}, true
		l.walk(blocks, yes)
	}
}

func (l *lookup) walk(blocks blockList, outer verdict) {
	for _, i := range blocks.candidates(l.subject()) {
		b := blocks.all[i]
		applies := min(outer, l.judge(b))
		if applies == no {
			continue
		}
		for _, line := range b.lines {
			l.walk(line.included, applies)
			l.take(line, applies)
		}
	}
}

func (l *lookup) take(line line, applies verdict) {
	keyword := strings.ToLower(line.keyword)
	if keyword == "proxycommand" { // of the two, the first counts
		keyword = "proxyjump"
	}
	switch {
	case len(line.words) == 0:
	case applies == yes:
		l.lines[keyword] = append(l.lines[keyword], line)
	case l.lines[keyword] == nil:
		l.doubtful = append(l.doubtful, line)
	}
}

// first is the value that counts for a keyword, or "".
func (l *lookup) first(keyword string) string {
	if lines := l.lines[keyword]; lines != nil {
		return lines[0].words[0]
	}
	return ""
}

func (l *lookup) hostName() string {
	return strings.NewReplacer("%%", "%", "%h", l.address).Replace(cmp.Or(l.first("hostname"), "%h"))
}

// subject is the name that Host goes by, which no line changes within a pass.
func (l *lookup) subject() string {
	if l.final {
		return l.hostName()
	}
	return l.address
}

func (l *lookup) judge(b block) verdict {
	if !b.isMatch {
		return matches(b.words, l.subject())
	}
	all := yes
	for words := b.words; len(words) > 0; {
		criterion, negated := strings.CutPrefix(strings.ToLower(words[0]), "!")
		patterns := ""
		if words = words[1:]; !slices.Contains([]string{"all", "canonical", "final"}, criterion) && len(words) > 0 {
			patterns, words = words[0], words[1:]
		}
		one := l.criterion(criterion, patterns)
		if negated {
			one = yes - one
		}
		all = min(all, one)
	}
	return all
}

func (l *lookup) criterion(name, patterns string) verdict {
	among := func(patterns, text string) verdict { return matches(strings.Split(patterns, ","), text) }
	switch name {
	case "all":
		return yes
	case "final", "canonical":
		l.wantsFinal = l.wantsFinal || name == "final"
		return verdictOf(l.final)
	case "host":
		return among(strings.ToLower(patterns), strings.ToLower(l.hostName()))
	case "originalhost":
		return among(strings.ToLower(patterns), strings.ToLower(l.address))
	case "user":
		return among(patterns, cmp.Or(l.first("user"), localUser()))
	case "localuser":
		return among(patterns, localUser())
	}
	return perhaps
}

// matches is not the library's, whose ? also stands for no character.
func matches(patterns []string, text string) verdict {
	found := no
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if fits, _ := path.Match(strings.ReplaceAll(pattern, "[", `\[`), text); fits && negated {
			return no
		} else if fits {
			found = yes
		}
	}
	return found
}

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

// localUser has no domain, which Windows puts before it.
func localUser() string {
	account, err := user.Current()
	if err != nil {
		return os.Getenv("USER")
	}
	return account.Username[strings.LastIndex(account.Username, `\`)+1:]
}
