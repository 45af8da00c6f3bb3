//go:build linux

package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"terraform-provider-cargoship/lab"
)

const (
	payloadFiles = 8
	payloadSize  = 250_000_000
	payloadMB    = payloadFiles * payloadSize / 1e6
)

// cargo is a cluster of one host, and two packages that differ in a payload alone.
type cargo struct {
	*workspace
	small, large string
}

func measurePackage(b *bench) (err error) {
	if err := lab.Install(b.ctx, map[string]string{"ssh": "openssh-client"}); err != nil {
		return err
	}
	say("building a package with a payload of %.0f MB", payloadMB)
	var c cargo
	if c.small, err = lab.PayloadPackage(b.ctx, filepath.Join(b.dir, "small"), 0, 0); err != nil {
		return err
	}
	if c.large, err = lab.PayloadPackage(b.ctx, filepath.Join(b.dir, "large"), payloadFiles, payloadSize); err != nil {
		return err
	}
	if c.workspace, err = b.workspace("cargo", c.large, b.lab.Hosts); err != nil {
		return err
	}
	if err := b.measureMemory("first plan, 2 GB package", c.command("plan")); err != nil {
		return err
	}
	if err := b.measureMemory("apply, 2 GB package", c.apply()); err != nil {
		return err
	}
	for _, measure := range []func() error{c.measureRepeatPlan, c.measureUpload, c.measureResume} {
		if err := measure(); err != nil {
			return err
		}
	}
	return nil
}

func (c cargo) switchTo(pkg string) error {
	if err := c.configure(pkg, c.lab.Hosts); err != nil {
		return err
	}
	return finish(c.apply())
}

// measureRepeatPlan times no-change plans, so the host has each package in turn.
func (c cargo) measureRepeatPlan() error {
	var times []float64
	for _, pkg := range []string{c.large, c.small} {
		if err := c.switchTo(pkg); err != nil {
			return err
		}
		time.Sleep(10 * time.Second) // the restarted control plane is busy at first
		t, err := medians(3*rounds, c.emptyPlan())
		if err != nil {
			return err
		}
		times = append(times, t[0])
	}
	c.add("Repeat plan, 2 GB package over a small one", times[0]/times[1], target{must: 1.1, aim: 1.1, unit: "%.2fx"}, "%.2f s and %.2f s", times[0], times[1])
	return nil
}

// measureUpload times the whole step, which also unpacks, verifies and flushes to disk.
func (c cargo) measureUpload() error {
	var ours, theirs []float64
	for range 3 {
		seconds, err := c.timeCopy()
		if err != nil {
			return err
		}
		theirs = append(theirs, payloadMB/seconds)
		if err := c.switchTo(c.large); err != nil {
			return err
		}
		if seconds, err = c.lastStage(); err != nil {
			return err
		}
		ours = append(ours, payloadMB/seconds)
		if err := c.switchTo(c.small); err != nil {
			return err
		}
	}
	c.add("Upload rate over ssh and cat", median(ours)/median(theirs), target{must: 0.8, aim: 1, atLeast: true, unit: "%.2fx"},
		"%.0f and %.0f MB/s", median(ours), median(theirs))
	return nil
}

func (c cargo) timeCopy() (float64, error) {
	const copyAll = `for file in "$1"/*; do ssh ` + sshOptions + ` -i "$2" "root@$3" "cat >/var/tmp/copy-${file##*/}" <"$file"; done`
	seconds, err := timed(func() error {
		return finish(c.program("sh", "-ec", copyAll, "sh", filepath.Join(c.dir, "large", "payload"), c.lab.KeyPath, c.lab.Hosts["c1"].Address))
	})
	if err == nil {
		_, err = c.lab.Exec(c.ctx, "c1", nil, "sh", "-c", "rm /var/tmp/copy-*")
	}
	return seconds, err
}

// lastStage reads from the progress file how many seconds the latest upload took.
func (c cargo) lastStage() (float64, error) {
	log, err := os.ReadFile(c.file("progress.log"))
	if err != nil {
		return 0, err
	}
	stages := regexp.MustCompile(`: stage done, (\S+) elapsed`).FindAllSubmatch(log, -1)
	if len(stages) == 0 {
		return 0, errors.New("the progress file shows no upload")
	}
	elapsed, err := time.ParseDuration(string(stages[len(stages)-1][1]))
	return elapsed.Seconds(), err
}

// measureResume interrupts an upload, and counts at the host's interface what the next apply sends.
func (c cargo) measureResume() error {
	if err := c.configure(c.large, c.lab.Hosts); err != nil {
		return err
	}
	apply := c.apply()
	wait, err := start(apply)
	if err != nil {
		return err
	}
	staged := 0
	for deadline := time.Now().Add(5 * time.Minute); err == nil && staged < 2 && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		staged, err = c.lab.Staged(c.ctx, "c1", payloadSize)
	}
	err = errors.Join(err, apply.Process.Signal(os.Interrupt))
	if _, stopped := wait(); err != nil || stopped == nil {
		return errors.Join(errors.New("the apply was not interrupted"), err)
	}
	if staged, err = c.lab.Staged(c.ctx, "c1", payloadSize); err != nil {
		return err
	} else if staged == 0 {
		return fmt.Errorf("no file of %d was finished before the interruption", payloadFiles)
	}
	before, err := c.lab.Received(c.ctx, "c1")
	if err != nil {
		return err
	}
	if err := finish(c.apply()); err != nil {
		return err
	}
	after, err := c.lab.Received(c.ctx, "c1")
	if err == nil {
		c.add("Finished files sent again", max(0, math.Round(float64(after-before)/payloadSize)-float64(payloadFiles-staged)), target{unit: "%.0f"},
			"%d of %d finished, then %d MB received", staged, payloadFiles, (after-before)/1e6)
	}
	return err
}
