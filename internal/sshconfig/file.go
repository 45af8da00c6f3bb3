// Package sshconfig says what an operator's ssh_config makes of a host's address.
package sshconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/kevinburke/ssh_config"

	"terraform-provider-cargoship/internal/bom"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/home"
)

const (
	// None names no file.
	None = "none"

	defaultPath = "~/.ssh/config"
	// maxSize is for all the files together, and maxDepth is ssh's own limit on Include.
	maxSize  = 16 << 20
	maxDepth = 16
)

// File is an ssh_config, which is read when it is first asked. A nil one is empty.
type File struct {
	// stated is the path that was asked for, if any.
	stated string
	blocks func() (blockList, error)
}

// Open takes a path, None, or "" for ~/.ssh/config, which need not exist.
func Open(path string) *File {
	return &File{stated: path, blocks: sync.OnceValues(func() (list blockList, _ error) {
		if path == None {
			return list, nil
		}
		blocks, err := new(reader).read(cmp.Or(path, defaultPath), 0)
		if path == "" && errors.Is(err, fs.ErrNotExist) {
			return list, nil
		}
		if err != nil {
			return list, fmt.Errorf("reading ssh_config: %w; correct it, or set ssh.config_file", err)
		}
		list.add(blocks)
		return list, nil
	})}
}

// Stated is the path that ssh must be given with -F, or "" if it is to find its own.
func (f *File) Stated() (string, error) {
	if f == nil {
		return "", nil
	}
	return home.Expand(f.stated)
}

// The library refuses a whole file for a Match that it cannot judge, and looks for what is
// included in another home than $HOME. Under these names it leaves both to us.
const matchMark, includeMark = "<match>", "<include>"

var (
	matchLine   = regexp.MustCompile(`(?im)^ *match[ =]+`)
	includeLine = regexp.MustCompile(`(?im)^ *include[ =]+`)
	quoted      = regexp.MustCompile(`"([^"]*)"|'([^']*)'|\\( )`)
	word        = regexp.MustCompile(`(?:` + quoted.String() + `|\S)+`)
)

type reader struct{ size int64 }

func (r *reader) read(name string, depth int) ([]block, error) {
	text, err := r.text(name)
	if err != nil {
		return nil, err
	}
	text = includeLine.ReplaceAllString(matchLine.ReplaceAllString(text, "Host "+matchMark+" "), includeMark+" ")
	config, err := ssh_config.DecodeBytes([]byte(text + "\n"))
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	blocks := make([]block, len(config.Hosts))
	for i, host := range config.Hosts {
		patterns, isMatch := strings.CutPrefix(strings.Join(collection.Map(host.Patterns, (*ssh_config.Pattern).String), " "), matchMark)
		blocks[i].words, blocks[i].isMatch = wordsOf(patterns), isMatch
		for _, node := range host.Nodes {
			if setting, ok := node.(*ssh_config.KV); ok {
				l, err := r.line(name, *setting, depth)
				if err != nil {
					return nil, err
				}
				blocks[i].lines = append(blocks[i].lines, l)
			}
		}
	}
	return blocks, nil
}

func (r *reader) text(name string) (string, error) {
	path, err := home.Expand(name)
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1-r.size))
	// Each file counts for something, or empty ones could be included without end.
	if r.size += int64(len(data)) + 256; r.size > maxSize {
		return "", fmt.Errorf("%s takes it over the limit of %d MiB", name, maxSize>>20)
	}
	// Spaces that a web page has put in are taken for what they look like.
	return strings.NewReplacer("\t", " ", "\u00a0", " ", "\r\n", "\n", "\r", "\n").Replace(string(bom.Decode(data))), err
}

func (r *reader) line(file string, setting ssh_config.KV, depth int) (line, error) {
	setting.Comment = "" // what is left has its quotes, which Value has lost
	l := line{keyword: setting.Key, place: fmt.Sprintf("%s line %d", file, setting.Pos().Line)}
	l.words = wordsOf(strings.TrimLeft(strings.TrimPrefix(strings.TrimSpace(setting.String()), setting.Key), " ="))
	if l.keyword != includeMark {
		return l, nil
	}
	if depth == maxDepth {
		return l, fmt.Errorf("%s: Include goes more than %d files deep", l.place, maxDepth)
	}
	for _, pattern := range l.words {
		if !filepath.IsAbs(pattern) && !strings.HasPrefix(pattern, "~") {
			pattern = "~/.ssh/" + pattern
		}
		pattern, err := home.Expand(pattern)
		if err != nil {
			return l, err
		}
		names, _ := filepath.Glob(pattern) // one that is malformed matches nothing
		for _, name := range names {
			if info, err := os.Stat(name); err != nil || info.IsDir() {
				continue
			}
			blocks, err := r.read(name, depth+1)
			if err != nil {
				return l, err
			}
			l.included.add(blocks)
		}
	}
	return l, nil
}

func wordsOf(text string) []string {
	return collection.Map(word.FindAllString(text, -1), func(w string) string { return quoted.ReplaceAllString(w, "$1$2$3") })
}
