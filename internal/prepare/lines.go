package prepare

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/redact"
)

var (
	//go:embed lines_probe.sh
	linesProbe string
	//go:embed lines.sh
	linesActions string
)

const (
	blockBegin = "# BEGIN cargoship\n"
	blockEnd   = "# END cargoship"
	lineEnded  = "# cargoship ended the line above\n"
)

// linesTask keeps a block of lines in a file that others write to as well.
// want returns the lines, and the need. That lacks a digest unless one is at hand.
func linesTask(name, file string, want func(Target) (string, Need)) Task {
	probe := fmt.Sprintf("%s\nreport_%s() { report_lines %[2]s %s; }\n", linesProbe, name, file)
	return NewTask(name, probe, linesActions, func(t Target) Need {
		text, need := want(t)
		need.Title, need.Note = "lines in "+file, "update "+file
		if text != "" && need.Digest == "" {
			need.Digest = digest.Of(text)
		}
		if need.Digest != "" {
			need.Change = linesChange{Task: name, File: file, Lines: text, Wanted: true}
		}
		return need
	}).UndoneBy(linesChange{Task: name, File: file}.Apply)
}

// A linesChange takes our block out unless it is Wanted. Its Lines may be shared by thousands of hosts.
type linesChange struct {
	Task, File, Lines string
	Wanted            bool
}

func (c linesChange) Apply(ctx context.Context, s host.Session) error {
	content, err := s.Output(ctx, "read_lines", c.File)
	if err != nil {
		return err
	}
	block := ""
	if c.Wanted {
		block = blockBegin + c.Lines + blockEnd
	}
	return s.Feed(ctx, []byte(withBlock(string(content), block)), "write_lines", c.Task, c.File, block)
}

// withBlock replaces our block, or adds it at the end, in whole lines. Taking it
// out again gives back the same bytes, whether or not they ended a line.
func withBlock(content, block string) string {
	before, rest, begun := strings.Cut(content, blockBegin)
	_, after, ended := strings.Cut(rest, blockEnd)
	if begun && ended {
		if after == "" && before != "" && !strings.HasSuffix(before, lineEnded) { // as 0.1.0 added it to a file without a final newline
			before += lineEnded
		}
		// What was appended to an end marker without a newline gets a line of its own.
		if after = strings.TrimPrefix(after, "\n"); block != "" {
			return before + block + "\n" + after
		} else if unended, was := strings.CutSuffix(before, "\n"+lineEnded); was && after == "" {
			return unended
		}
		return strings.TrimSuffix(before, lineEnded) + after
	}
	// With a marker gone, our lines cannot be told from others', so they stay.
	content = strings.NewReplacer(lineEnded, "", blockBegin, "", blockEnd+"\n", "", blockEnd, "").Replace(content)
	switch {
	case block == "":
		return content
	case content != "" && !strings.HasSuffix(content, "\n"):
		content += "\n" + lineEnded
	}
	return content + block + "\n"
}

// HostsFile names each node in /etc/hosts.
func HostsFile() Task {
	return linesTask("hosts", "/etc/hosts", func(t Target) (string, Need) {
		if !t.Spec.ModifyHosts {
			return "", Need{}
		}
		return t.Peers.hostsLines, Need{Digest: t.Peers.hostsDigest, FollowsPeers: true}
	})
}

// Environment gives logins the variables that the engine's units get from a file of their own.
func Environment() Task {
	return linesTask("environment", "/etc/environment", func(t Target) (string, Need) {
		need := Need{Unknown: t.Package == nil}
		for _, name := range slices.Sorted(maps.Keys(t.Host.Environment)) {
			if packaged, set := t.OS().Env[name]; set && packaged != t.Host.Environment[name] {
				need.Problems.Add(problem.VariableOverridden.On(t.Host.Key, "the package sets %s too, and its value wins.", name))
			}
		}
		if api := t.Spec.APIHost(); api != "" && proxied(t, api) {
			need.Problems.Add(problem.ClusterProxied.On(t.Host.Key, "NO_PROXY does not cover load_balancer, or without one the controller's address."))
		}
		// Every user of the host can read the file.
		public := slices.DeleteFunc(slices.Collect(strings.Lines(distro.Environment(t.Node))), func(line string) bool { return redact.Text(line) != line })
		return strings.Join(public, ""), need
	})
}

func proxied(t Target, api string) bool {
	get := func(name string) string {
		lower := strings.ToLower(name)
		return cmp.Or(t.OS().Env[name], t.Host.Environment[name], t.OS().Env[lower], t.Host.Environment[lower])
	}
	config := httpproxy.Config{HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}
	proxy, _ := config.ProxyFunc()(&url.URL{Scheme: "https", Host: net.JoinHostPort(api, cluster.APIPort)})
	return proxy != nil
}
