package survey

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
)

//go:embed disks.sh
var disksScript string

// Disk is a mounted filesystem.
type Disk struct {
	Mount  string
	Free   int64
	NoExec bool
}

func parseDisks(s sections) []Disk {
	noexec := s.rows("noexec")
	var out []Disk
	for _, row := range s.rows("disks") {
		if len(row) != 6 || slices.ContainsFunc(out, func(d Disk) bool { return d.Mount == row[5] }) {
			continue
		}
		if free, err := strconv.ParseInt(row[3], 10, 53); err == nil {
			out = append(out, Disk{
				Mount: row[5], Free: free << 10,
				NoExec: slices.ContainsFunc(noexec, func(m []string) bool { return len(m) > 1 && m[1] == row[5] }),
			})
		}
	}
	return out
}

// DiskOf returns the filesystem that holds path, as far as the probe saw.
func (h *Host) DiskOf(path string) (Disk, bool) {
	var best Disk
	for _, d := range h.Disks {
		if strings.HasPrefix(path+"/", strings.TrimSuffix(d.Mount, "/")+"/") && len(d.Mount) > len(best.Mount) {
			best = d
		}
	}
	return best, best.Mount != ""
}
