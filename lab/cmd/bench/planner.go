//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
)

// measurePlanner runs the planner's own benchmarks.
func measurePlanner(b *bench) error {
	out, err := output(exec.CommandContext(b.ctx, "go", "test", "-run", "^$", "-bench", "ThousandHosts", "terraform-provider-cargoship/internal/plan"))
	if err != nil {
		return err
	}
	results := regexp.MustCompile(`(?m)^BenchmarkThousandHosts/(\S+?)(?:-\d+)?\s+(\d+)\s+(\d+) ns/op`).FindAllStringSubmatch(out, -1)
	if len(results) == 0 {
		return fmt.Errorf("no benchmark ran:\n%s", out)
	}
	for _, result := range results {
		nanoseconds, err := strconv.ParseFloat(result[3], 64)
		if err != nil {
			return err
		}
		b.add("Planner, 1,000 hosts, "+result[1], nanoseconds/1e6, target{must: 100, aim: 20, unit: "%.0f ms"}, "mean of %s", result[2])
	}
	return nil
}
