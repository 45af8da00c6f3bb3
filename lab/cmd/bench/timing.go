//go:build linux

package main

import (
	"slices"
	"time"
)

var rounds = 5

// medians times each job in turn, rounds times over, so that whatever else the
// machine does weighs on all alike. It returns seconds.
func medians(rounds int, jobs ...func() error) ([]float64, error) {
	times := make([][]float64, len(jobs))
	for range rounds {
		for i, job := range jobs {
			seconds, err := timed(job)
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], seconds)
		}
	}
	out := make([]float64, len(jobs))
	for i := range times {
		out[i] = median(times[i])
	}
	return out, nil
}

func median(readings []float64) float64 {
	return slices.Sorted(slices.Values(readings))[len(readings)/2]
}

func timed(job func() error) (float64, error) {
	began := time.Now()
	err := job()
	return time.Since(began).Seconds(), err
}
