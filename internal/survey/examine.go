package survey

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
)

// Questions are those that only a first look brings up. A plan with no changes has none.
type Questions struct {
	// Files has an entry for each host that is to be examined, by key.
	Files map[string][]Wanted
	// Applied has the keys of the controllers whose etcd data is to be compared.
	Applied []string
	// The rest are for the controller that told of the cluster.
	Data, Pods bool
	Drafts     []Draft
}

// Any reports whether there is anything to ask.
func (q Questions) Any() bool { return len(q.Files)+len(q.Applied) > 0 || q.ofCluster() }

func (q Questions) ofCluster() bool { return q.Data || q.Pods || len(q.Drafts) > 0 }

// Wanted is a file to examine, or a directory of them.
type Wanted struct {
	Path string
	Look Look
}

// Look says how much is to be found out about a file.
type Look string

// Each look includes the one before it. A small file's content is read, and a large one's hashed.
const (
	AtPlace   Look = "place"
	AtStat    Look = "stat"
	AtContent Look = "content"
)

// Examine returns h with the facts of its disks and of more files, which it gets with one command.
func (p Prober) Examine(ctx context.Context, conn remote.Conn, h *Host, files []Wanted) (*Host, error) {
	call := "data_dir=" + remote.Quote(h.Engine.DataDir) + "\n" + disksScript + "examine"
	for _, f := range files {
		call += fmt.Sprintf(" %s %s", f.Look, remote.Quote(f.Path))
	}
	s, err := p.run(ctx, conn, call)
	if err != nil {
		return nil, err
	}
	more := *h
	more.Disks = parseDisks(s)
	more.Files, more.ReadOnly = parseFiles(s, nil), map[string]string{}
	for path, f := range more.Files {
		f.Examined = true
		more.Files[path] = f
	}
	maps.Copy(more.Files, h.Files)
	for _, f := range files {
		for line := range strings.Lines(string(s["unwritable"])) {
			if dir, is := strings.CutSuffix(line, " "+f.Path+"\n"); is {
				more.ReadOnly[f.Path] = dir
			}
		}
	}
	return &more, nil
}

// Answer returns seen with the answers to further questions. One that the cluster leaves open stays zero.
func (s Surveyor) Answer(ctx context.Context, hosts []cluster.Host, seen Snapshot, q Questions) Snapshot {
	var mu sync.Mutex
	out, group := maps.Clone(seen), s.Group()
	for _, h := range hosts {
		o := seen[KeyOf(h.Target)]
		witness := q.ofCluster() && o.Cluster != nil && o.Cluster.Nodes != nil
		compared := slices.Contains(q.Applied, h.Key)
		files, examined := q.Files[h.Key]
		if !h.Dialable() || !witness && !compared && !examined {
			continue
		}
		group.Go(func() error {
			if witness {
				o.Cluster = s.answerFor(ctx, h, *o.Cluster, q)
			}
			if examined {
				o.Host, o.Err = Ask(ctx, s, h, func(ctx context.Context, conn remote.Conn) (*Host, error) {
					return s.Prober.Examine(ctx, conn, o.Host, files)
				})
			}
			if compared && o.Err == nil {
				o.Host, o.Err = Ask(ctx, s, h, func(ctx context.Context, conn remote.Conn) (*Host, error) {
					return s.Prober.withApplied(ctx, conn, o.Host)
				})
			}
			mu.Lock()
			defer mu.Unlock()
			out[KeyOf(h.Target)] = o
			return nil
		})
	}
	_ = group.Wait() // failures are in the observations
	return out
}

func (s Surveyor) answerFor(ctx context.Context, h cluster.Host, c Cluster, q Questions) *Cluster {
	if q.Data {
		c.Data, _ = Ask(ctx, s, h, s.Prober.Data) // the plan refuses whatever depends on that
	}
	// Without these two, the step itself meets what is in its way.
	if q.Pods {
		c.Pods, _ = Ask(ctx, s, h, s.Prober.pods)
	}
	if len(q.Drafts) > 0 {
		c.Rejections, _ = Ask(ctx, s, h, func(ctx context.Context, conn remote.Conn) ([]Rejection, error) {
			return s.Prober.dryRun(ctx, conn, q.Drafts)
		})
	}
	return &c
}
