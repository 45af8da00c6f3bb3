package host

// Libraries is the shell that every engine's own builds on.
var Libraries = hostScript + snapshotScript
