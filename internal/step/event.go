package step

import "time"

// Status is how far a step has come.
type Status string

// The statuses of a step.
const (
	Started Status = "started"
	Running Status = "running"
	Done    Status = "done"
	Failed  Status = "failed"
)

// Event reports the progress of a step.
type Event struct {
	Step Step
	// Phase is that of its batch.
	Phase  Phase
	Status Status
	// Elapsed counts from the start of the step.
	Elapsed time.Duration
	// Uploaded counts the bytes that the step has sent to its host.
	Uploaded int64
}
