package survey

import (
	"context"
	_ "embed"
	"strconv"

	"terraform-provider-cargoship/internal/remote"
)

// BoltLibrary is the shell that reads etcd's database.
//
//go:embed bolt.sh
var BoltLibrary string

// maxIndex tells an index from text that a cluster happens to store after the same word.
const maxIndex = 1 << 40

// withApplied returns h with how far its etcd member has come, which it need not be running to tell.
func (p Prober) withApplied(ctx context.Context, conn remote.Conn, h *Host) (*Host, error) {
	s, err := Prober{p.script + BoltLibrary}.run(ctx, conn, "find_engine && probe_applied")
	if err != nil {
		return nil, err
	}
	more := *h
	for _, row := range s.rows("applied") {
		if index, err := strconv.ParseUint(row[len(row)-1], 16, 64); err == nil && index < maxIndex {
			more.Engine.Applied = max(more.Engine.Applied, index)
		}
	}
	return &more, nil
}
