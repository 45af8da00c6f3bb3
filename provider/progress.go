package provider

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
)

// progress writes a run's events to the log, and as lines where the provider
// block says. The CLI shows nothing that a provider prints, hence the terminal.
type progress struct {
	cluster string
	out     *os.File
}

func (s *settings) openProgress(cluster string) (*progress, error) {
	p := &progress{cluster: cluster}
	switch s.progress {
	case "off":
	case "auto":
		p.out, _ = os.OpenFile("/dev/tty", os.O_WRONLY, 0) // nil without a terminal
	default:
		var err error
		if p.out, err = os.OpenFile(s.progress, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
			return nil, problem.RunFailed.Because("", err).Advising("Correct the provider's progress attribute.")
		}
	}
	return p, nil
}

func (p *progress) event(ctx context.Context, e step.Event) {
	tflog.Info(ctx, "step "+string(e.Status), map[string]any{
		"cluster": p.cluster, "host": e.Step.On().Host, "step": e.Step.Kind(), "elapsed": e.Elapsed.String(), "uploaded": e.Uploaded,
	})
	if p.out == nil {
		return
	}
	line := fmt.Sprintf("cargoship %s: %s: %s %s", p.cluster, e.Step.On().Host, e.Step.Kind(), e.Status)
	if e.Status == step.Started {
		line += " (" + e.Step.Note() + ")"
	} else {
		line += fmt.Sprintf(", %s elapsed", e.Elapsed.Round(100*time.Millisecond))
	}
	if e.Uploaded > 0 {
		line += ", " + humanize.IBytes(uint64(e.Uploaded)) + " uploaded"
	}
	fmt.Fprintln(p.out, line)
}
