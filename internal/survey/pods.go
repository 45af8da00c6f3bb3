package survey

import (
	"context"
	"strings"

	"terraform-provider-cargoship/internal/remote"
)

// Pod is a running pod that a drain evicts only if it is told to.
type Pod struct {
	// Name has its namespace before it.
	Name, Node string
	// Bare is set when no controller would make it again.
	Bare, HasEmptyDir bool
}

const podsCall = `find_engine && listing pods pods ` +
	`'{.spec.nodeName}|{.metadata.namespace}/{.metadata.name}|{.status.phase}|{.metadata.deletionTimestamp}|` +
	`{.metadata.ownerReferences[?(@.controller==true)].kind}|{.spec.volumes[*].emptyDir}|{.metadata.annotations.kubernetes\.io/config\.mirror}'`

func (p Prober) pods(ctx context.Context, conn remote.Conn) ([]Pod, error) {
	s, err := Prober{p.script + dataScript}.run(ctx, conn, podsCall)
	return parsePods(s), err
}

func parsePods(s sections) (pods []Pod) {
	for line := range strings.Lines(string(s["pods"])) {
		f := strings.Split(strings.TrimSpace(line), "|")
		if len(f) != 7 {
			continue
		}
		ending, stays := f[2] == "Succeeded" || f[2] == "Failed" || f[3] != "", f[4] == "DaemonSet" || f[6] != ""
		if pod := (Pod{Node: f[0], Name: f[1], Bare: f[4] == "", HasEmptyDir: f[5] != ""}); !ending && !stays && (pod.Bare || pod.HasEmptyDir) {
			pods = append(pods, pod)
		}
	}
	return pods
}
