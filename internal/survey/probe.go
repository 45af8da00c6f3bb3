package survey

import (
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
)

// Library is the shell functions that the probes are made of. All only read.
//
//go:embed probe.sh
var Library string

// registered is a fact that every probe of a host finds out.
type registered struct {
	shell string
	read  func(*Host, sections)
}

// facts is filled as the program starts, by the files beside this one.
var facts []registered

// fact registers read-only shell that prints sections, and what reads them.
func fact(shell string, read func(*Host, sections)) registered {
	facts = append(facts, registered{shell, read})
	return facts[len(facts)-1]
}

// Detector is an engine's part in the probe.
type Detector interface {
	Name() string
	// Detection is read-only shell that defines detect_<name>, which succeeds
	// where the engine is found, and use_<name>, which describes it.
	Detection() string
}

// Prober observes hosts.
type Prober struct{ script string }

// NewProber returns a prober that looks for engines in the order given.
func NewProber(engines ...Detector) Prober {
	var script, names strings.Builder
	for _, e := range engines {
		if !strings.Contains(script.String(), e.Detection()) { // engines may share theirs
			script.WriteString(e.Detection())
		}
		names.WriteString(e.Name() + " ")
	}
	script.WriteString("\nprobe_facts() {\n")
	for _, f := range facts {
		script.WriteString(f.shell + "\n")
	}
	fmt.Fprintf(&script, "}\n%s\nrecord=%s engines=%s tasks=\n", Library, remote.Quote(record.Path), remote.Quote(names.String()))
	return Prober{terse(script.String())}
}

// terse is shell without its indentation and its lines of comment, which no probe has inside a word.
func terse(script string) string {
	var out strings.Builder
	for line := range strings.Lines(script) {
		if line = strings.TrimLeft(line, "\t"); !strings.HasPrefix(line, "#") && line != "\n" {
			out.WriteString(line)
		}
	}
	return out.String()
}

// Reporter is the part in the probe of a task that prepares hosts.
type Reporter interface {
	Name() string
	// Probe is read-only shell that defines report_<name>.
	Probe() string
}

// With returns a prober that also gathers a task's report.
func (p Prober) With(task Reporter) Prober {
	return Prober{fmt.Sprintf("%s%s\ntasks=\"$tasks %s\"\n", p.script, terse(task.Probe()), task.Name())}
}

// Host observes a machine with one command.
func (p Prober) Host(ctx context.Context, conn remote.Conn) (*Host, error) {
	o, err := p.Observe(ctx, conn, false)
	return o.Host, err
}

// linedRecord tells a record that has a field on each line, as the probe needs it, from one that some tool has saved otherwise.
var linedRecord = regexp.MustCompile(`(?m)^\s*"format": \d+,?\r?$`)

// Observe is Host. With witness set, the same command also asks about the
// cluster, if the host turns out to serve the API.
func (p Prober) Observe(ctx context.Context, conn remote.Conn, witness bool) (Observation, error) {
	before, call := time.Now(), "probe_host"
	if witness {
		call = `probe_host; [ -z "$serving" ] || probe_cluster`
	}
	s, err := p.run(ctx, conn, call)
	if err != nil {
		return Observation{}, err
	}
	h, err := parseHost(s, before, time.Now())
	if err == nil && h.Record != nil && !linedRecord.Match(s["record"]) {
		relaid, _ := h.Record.Marshal() // it has just been read
		if s, err = p.run(ctx, conn, "relaid="+remote.Quote(string(relaid))+"; "+call); err == nil {
			h, err = parseHost(s, before, time.Now())
		}
	}
	if err != nil {
		return Observation{}, err
	}
	h.HostKey, h.BastionKey = conn.HostKey(), conn.BastionKey()
	if witness && h.Engine.APIReady {
		return Observation{Host: h, Cluster: parseCluster(s)}, nil
	}
	return Observation{Host: h}, nil
}

// Cluster asks a controller about its cluster with one command.
func (p Prober) Cluster(ctx context.Context, conn remote.Conn) (*Cluster, error) {
	s, err := p.run(ctx, conn, "probe_cluster")
	if err != nil {
		return nil, err
	}
	return parseCluster(s), nil
}

// Members asks a controller for etcd's members alone.
func (p Prober) Members(ctx context.Context, conn remote.Conn) ([]Member, error) {
	s, err := p.run(ctx, conn, "find_engine && probe_members")
	if err != nil {
		return nil, err
	}
	members := parseMembers(s)
	if members == nil {
		return nil, errors.New("etcd did not list its members")
	}
	return members, nil
}

func (p Prober) run(ctx context.Context, conn remote.Conn, call string) (sections, error) {
	// A fresh mark cannot occur in any file that the probe prints.
	mark := rand.Text()
	out, err := remote.Output(ctx, conn, p.script+"mark="+mark+"\n{ "+call+"; section end; } </dev/null 2>/dev/null\n", nil)
	if err != nil {
		return nil, err
	}
	return split(out, mark)
}

// sections is a probe's output by heading.
type sections map[string][]byte

func split(out []byte, mark string) (sections, error) {
	s := sections{}
	for _, part := range bytes.Split(out, []byte("\n"+mark+" "))[1:] {
		heading, body, _ := bytes.Cut(part, []byte("\n"))
		s[string(heading)] = body
	}
	if _, ok := s["end"]; !ok {
		return nil, errors.New("the probe's output was cut short; check that sh and coreutils work on the host")
	}
	return s, s.separate()
}

// rows splits a section into lines of fields.
func (s sections) rows(heading string) [][]string {
	var rows [][]string
	for line := range strings.Lines(string(s[heading])) {
		if fields := strings.Fields(line); len(fields) > 0 {
			rows = append(rows, fields)
		}
	}
	return rows
}

// pairs reads key=value lines.
func pairs(text []byte) map[string]string {
	m := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			m[key] = strings.Trim(value, `"'`)
		}
	}
	return m
}
