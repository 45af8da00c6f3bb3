package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

const (
	// The leader gives access, and most steps act on the host subject, whose Node is web.
	leader, subject = "c1", "w1"
	running         = "v1.35.3+k3s1"
	secret          = "hunter2-word"
)

// call is a shell function that a host was asked to run.
type call struct {
	host, function string
	args           []string
	input          string
}

type answer func(call) (string, error)

func says(text string) answer { return func(call) (string, error) { return text, nil } }

func exits(status int, stderr string) answer {
	return func(call) (string, error) { return "", &remote.ExitError{Status: status, Stderr: stderr} }
}

// world is scripted hosts, with as much of a cluster as steps wait on.
type world struct {
	t *testing.T
	// answers replace the usual ones, by function or by "host:function".
	answers map[string]answer
	// trace names each call, with its host unless that is the subject.
	trace   []string
	calls   []call
	records map[string]*record.Record
	events  []step.Event

	// node is the Node that the subject proves to be.
	node            string
	ready, cordoned bool
	annotations     map[string]string
	// members are etcd's, and whether each is up. The subject's is 2.
	members map[int]bool

	mu sync.Mutex
}

func newWorld(t *testing.T) *world {
	return &world{
		t: t, answers: map[string]answer{}, records: map[string]*record.Record{},
		node: "web", ready: true, annotations: map[string]string{}, members: map[int]bool{1: true, 2: true, 3: true},
	}
}

func (w *world) Open(key string) remote.Conn             { return conn{w: w, key: key} }
func (w *world) Reconnect(context.Context, string) error { return nil }

func (w *world) options() Options {
	return Options{
		Locks: &Locks{}, Connections: w, Engine: engine{}, Prober: survey.NewProber(engine{}),
		Secrets: Secrets{Masked: []string{secret}, Open: func(_ context.Context, _, path string) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader("content of " + path)), nil
		}},
		Kubeconfig: func(text []byte) error {
			if string(text) != "kubeconfig" {
				return errors.New("it is no kubeconfig")
			}
			return nil
		},
		Events: func(e step.Event) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.events = append(w.events, e)
		},
	}
}

func planOf(batches ...step.Batch) step.Plan {
	controller := step.Target{Host: leader, Node: leader, Record: &record.Record{Format: record.Format, NodeName: leader, Role: cluster.Controller}}
	return step.Plan{Batches: batches, Leader: controller, UID: "uid", Timeout: time.Minute}
}

func batchOf(steps ...step.Step) step.Batch {
	return step.Batch{Phase: "phase", Title: "Do it", Steps: steps}
}

// last is the latest call of a function.
func (w *world) last(function string) call {
	for _, c := range slices.Backward(w.calls) {
		if c.function == function {
			return c
		}
	}
	w.t.Fatalf("%s was not called: %v", function, w.trace)
	return call{}
}

type conn struct {
	w   *world
	key string
}

func (conn) HostKey() string               { return "" }
func (conn) BastionKey() remote.BastionKey { return "" }
func (conn) Close() error                  { return nil }

var probeCall = regexp.MustCompile(`mark=(\w+)\n\{ (?:find_engine && )?(\w+); section end; \}.*\n$`)

func (c conn) Run(ctx context.Context, cmd remote.Command) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	asked, mark := call{host: c.key}, ""
	if probe := probeCall.FindStringSubmatch(cmd.Script); probe != nil {
		mark, asked.function = probe[1], probe[2]
	} else if err := asked.parse(cmd); err != nil {
		return err
	}
	out, err := c.w.answer(asked)
	if mark != "" { // a probe's answers head their sections with "#"
		out = strings.ReplaceAll("\n"+out+"\n#end\n", "\n#", "\n"+mark+" ")
	}
	if cmd.Stdout != nil && out != "" {
		_, _ = io.WriteString(cmd.Stdout, out)
	}
	return err
}

// parse reads the call that ends a script, with what it is fed.
func (c *call) parse(cmd remote.Command) error {
	_, line, _ := strings.Cut(cmd.Script, "\nset -e\n")
	words, err := shellquote.Split(line)
	if err != nil {
		return err
	}
	if words[0] == "printf" {
		c.input, words = words[2], words[4:]
	}
	if words[0] == "job" || words[0] == "attended" {
		words = words[1:]
	}
	if c.function, c.args = words[0], words[1:]; c.function == "kube" {
		c.function = c.args[slices.IndexFunc(c.args, func(arg string) bool { return arg[0] != '-' })]
	}
	if cmd.Stdin != nil {
		input, err := io.ReadAll(cmd.Stdin)
		c.input = string(input)
		return err
	}
	return nil
}

func (w *world) answer(c call) (out string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	name := c.function
	if special := w.answers[c.host+":"+name]; special != nil {
		out, err = special(c)
	} else if special := w.answers[name]; special != nil {
		out, err = special(c)
	} else if name == "write_record" {
		name, err = w.save(c)
	} else if name == "patch" {
		name, err = w.patch(c)
	} else {
		out = w.usual(c)
	}
	w.calls, w.trace = append(w.calls, c), append(w.trace, strings.TrimPrefix(c.host+":"+name, subject+":"))
	return out, err
}

func (w *world) save(c call) (name string, err error) {
	r, err := record.Parse([]byte(c.input))
	if err != nil {
		return "", err
	}
	w.records[c.host] = r
	return "save(" + strings.TrimSuffix(string(r.State)+","+string(r.Pending), ",") + ")", nil
}

func (w *world) patch(c call) (name string, err error) {
	var patch host.NodePatch
	if err := json.Unmarshal([]byte(c.input), &patch); err != nil || patch.Spec.Unschedulable == nil {
		return "patch", err
	}
	if w.cordoned = *patch.Spec.Unschedulable; w.cordoned {
		w.annotations[survey.OurCordon] = *patch.Metadata.Annotations[survey.OurCordon]
		return "cordon", nil
	}
	delete(w.annotations, survey.OurCordon)
	return "uncordon", nil
}

func (w *world) usual(c call) (out string) {
	switch c.function {
	case "probe_host":
		return fmt.Sprintf("#machine\nhostname=x\narch=x86_64\ntime=%d\n#api\nok\n#record\n{\n\"format\": 1,\n\"state\":\"joined\",\"nodeName\":%q}",
			time.Now().Unix(), w.node)
	case "probe_cluster":
		return `#namespace` + "\n" + `{"metadata":{"uid":"new-uid"}}`
	case "probe_data":
		return "#volumes\n{}\n#holders\nv1|PersistentVolumeClaim|db|data|db|\n.\n\n#mounts\n.\n"
	case "probe_members":
		return w.listMembers()
	case "remove_member":
		delete(w.members, 2)
	case "list_nodes":
		annotations, _ := json.Marshal(w.annotations)
		return fmt.Sprintf(`{"items":[{"metadata":{"name":"web","resourceVersion":"7","labels":{"old":"x"},"annotations":%s},"spec":{"unschedulable":%t},
			"status":{"nodeInfo":{"kubeletVersion":%q},"conditions":[{"type":"Ready","status":%q}]}}]}`,
			annotations, w.cordoned, running, map[bool]string{true: "True"}[w.ready])
	case "started_at":
		return fmt.Sprintln(time.Now().Unix())
	case "get":
		return fmt.Sprintf(`{"spec":{"renewTime":%q}}`, time.Now().Format(time.RFC3339))
	case "place":
		return strings.Repeat("sum stamp\n", len(c.args)/3)
	case "unstaged":
		return c.args[0] + " 0\n" // only the first is needed
	case "admin_kubeconfig":
		return "kubeconfig"
	}
	return ""
}

func (w *world) listMembers() string {
	var members, peers []string
	for id, up := range w.members {
		peer := fmt.Sprintf("https://192.0.2.%d:2380", id)
		if members = append(members, fmt.Sprintf(`{"ID":%d,"name":"m%[1]d","peerURLs":[%q]}`, id, peer)); up {
			peers = append(peers, peer)
		}
	}
	return "#members\n{\"members\":[" + strings.Join(members, ",") + "]}\n#peers\n" + strings.Join(peers, " ")
}

type engine struct{}

func (engine) Name() string      { return "scripted" }
func (engine) Detection() string { return "" }
func (engine) Actions() string   { return "" }

// action is an engine's action, or a task's change, that calls the function of its name.
type action string

func (a action) Run(ctx context.Context, m *host.Machine) error  { return m.Do(ctx, string(a)) }
func (a action) Apply(ctx context.Context, s host.Session) error { return s.Do(ctx, string(a)) }

type task string

func (t task) Name() string                                   { return string(t) }
func (task) Probe() string                                    { return "" }
func (task) Actions() string                                  { return "" }
func (t task) Undo(ctx context.Context, s host.Session) error { return s.Do(ctx, "undo_"+string(t)) }
