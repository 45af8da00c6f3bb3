//go:build linux

package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"time"

	"terraform-provider-cargoship/lab"
)

const (
	spreadHosts = 30
	spreadFiles = 6
	spreadSize  = 50_000_000
	uplinkMbit  = 100
)

// measureSpread gives a running cluster a package with more files, over a slow link. Each apply is
// stopped once every host has them all, and they are deleted again.
func measureSpread(b *bench) (err error) {
	c := cargo{}
	if c.small, err = lab.PayloadPackage(b.ctx, filepath.Join(b.dir, "small"), 0, 0); err != nil {
		return err
	}
	if c.large, err = lab.PayloadPackage(b.ctx, filepath.Join(b.dir, "large"), spreadFiles, spreadSize); err != nil {
		return err
	}
	if c.workspace, err = b.workspace("spread", c.small, b.lab.Hosts); err != nil {
		return err
	}
	say("creating a cluster of %d hosts", spreadHosts)
	if err := errors.Join(lab.Install(b.ctx, map[string]string{"ssh": "openssh-client"}), finish(c.apply())); err != nil {
		return err
	}
	if err := errors.Join(c.configure(c.large, b.lab.Hosts), b.lab.LimitUplink(b.ctx, uplinkMbit)); err != nil {
		return err
	}
	var copies, ours, bytes []float64
	for range rounds {
		oneCopy, err := c.timeCopy()
		if err != nil {
			return err
		}
		seconds, sent, err := c.stageEverywhere()
		if err != nil {
			return err
		}
		say("one copy took %.0f s, and all hosts %.0f s", oneCopy, seconds)
		copies, ours, bytes = append(copies, oneCopy), append(ours, seconds), append(bytes, float64(sent))
	}
	b.add("Bytes sent for 30 hosts, over the package", median(bytes)/(spreadFiles*spreadSize), target{must: 3, aim: 1.2, unit: "%.2fx"},
		"%.0f MB and %d MB", median(bytes)/1e6, spreadFiles*spreadSize/1_000_000)
	b.add("Time for that at 100 Mbit/s, over a copy each", median(ours)/(spreadHosts*median(copies)), target{must: 0.2, aim: 0.1, unit: "%.2fx"},
		"%.0f s, and %d times %.1f s", median(ours), spreadHosts, median(copies))
	return nil
}

// stageEverywhere measures an apply from its start until the last host has its files.
func (c cargo) stageEverywhere() (seconds float64, sent int64, _ error) {
	before, err := c.lab.Uplinked()
	if err := errors.Join(err, os.Truncate(c.file("progress.log"), 0)); err != nil {
		return 0, 0, err
	}
	apply, began := c.apply(), time.Now()
	wait, err := start(apply)
	if err != nil {
		return 0, 0, err
	}
	ended := make(chan error, 1)
	go func() {
		_, err := wait()
		ended <- err
	}()
	for log := []byte{}; err == nil && bytes.Count(log, []byte(": stage done")) < len(c.lab.Hosts); log, err = os.ReadFile(c.file("progress.log")) {
		select {
		case err := <-ended:
			return 0, 0, errors.Join(errors.New("the apply ended before every host had its files"), err)
		case <-time.After(20 * time.Millisecond):
		}
	}
	seconds = time.Since(began).Seconds()
	after, errAfter := c.lab.Uplinked()
	err = errors.Join(err, errAfter, apply.Process.Signal(os.Interrupt))
	<-ended
	for host := range c.lab.Hosts {
		_, errHost := c.lab.Exec(c.ctx, host, nil, "rm", "-rf", "/var/lib/cargoship/staging", lab.PayloadDir)
		err = errors.Join(err, errHost)
	}
	return seconds, after - before, err
}
