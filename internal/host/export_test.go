package host

import "terraform-provider-cargoship/internal/survey"

// Libraries is the shell that every engine's own builds on.
var Libraries = survey.Library + hostScript + snapshotScript + stagingScript + survey.BoltLibrary + restoreScript + maintenanceScript
