package survey

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
)

//go:embed data.sh
var dataScript string

// Data says where a cluster keeps what no manifest can bring back.
type Data struct {
	Volumes []Volume
	Holders []Holder
	// Charts names the HelmCharts, and is nil when they could not be listed.
	Charts []string
}

// Holder is an object that holds data, with what would take it along.
type Holder struct {
	cluster.Object
	// Release is the Helm release that it is part of, if any.
	Release string
	Owners  []cluster.Object
}

// Data asks a controller where its cluster keeps data, with one command.
func (p Prober) Data(ctx context.Context, conn remote.Conn) (*Data, error) {
	s, err := Prober{p.script + dataScript}.run(ctx, conn, "probe_data")
	if err != nil {
		return nil, err
	}
	return parseData(s)
}

func parseData(s sections) (*Data, error) {
	whole := func(heading string) bool {
		return bytes.HasSuffix(append([]byte("\n"), s[heading]...), []byte("\n.\n"))
	}
	volumes, err := parseVolumes(s)
	if err != nil || !whole("holders") || !whole("mounts") {
		return nil, errors.New("the API did not list the cluster's volumes, claims and pods")
	}
	data := &Data{Volumes: volumes}
	if whole("charts") {
		data.Charts = strings.Fields(string(s["charts"]))
	}
	for line := range strings.Lines(string(s["holders"])) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 6)
		if len(fields) < 6 {
			continue
		}
		h := Holder{Object: cluster.Object{APIVersion: fields[0], Kind: fields[1], Namespace: fields[2], Name: fields[3]}, Release: fields[4]}
		if fields[5] != "" {
			if err := json.Unmarshal([]byte(fields[5]), &h.Owners); err != nil {
				return nil, err
			}
		}
		data.Holders = append(data.Holders, h)
	}
	return data, nil
}

// GoWith lists the objects with data that Helm or Kubernetes would delete along with o.
func (d *Data) GoWith(o cluster.Object) []cluster.Object {
	released := o.IsChart() && (d.Charts == nil || slices.Contains(d.Charts, o.Name))
	var along []cluster.Object
	for _, h := range d.Holders {
		// A pod owns only its ephemeral volumes. An owner is in its dependant's namespace, or in none.
		owned := o.Kind != "Pod" && slices.ContainsFunc(h.Owners, func(owner cluster.Object) bool {
			owner.Namespace = o.Namespace
			return owner.Same(o) && (o.Namespace == "" || h.Namespace == "" || o.Namespace == h.Namespace)
		})
		if owned || released && h.Release == o.Name {
			along = append(along, h.Object)
		}
	}
	return along
}
