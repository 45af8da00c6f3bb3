//go:build lab

package acceptance

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/lab"
)

// releaseImage is the pause image of ACCEPTANCE_OLD, if that names a package that lists one.
var releaseImage string

// chooseEngines narrows the table to the engine of ACCEPTANCE_OLD, if that is set.
func chooseEngines() error {
	old := os.Getenv("ACCEPTANCE_OLD")
	if old == "" {
		return nil
	}
	pkg, err := source.Client{}.Open(interrupted, old, source.Options{})
	if err != nil {
		return err
	}
	defer pkg.Close()
	engines = slices.DeleteFunc(engines, func(e engine) bool { return e.distro != pkg.Distro })
	if len(engines) == 0 {
		return fmt.Errorf("no scenarios for the engine %q", pkg.Distro)
	}
	if i := slices.IndexFunc(pkg.Images, func(image string) bool { return strings.Contains(image, "pause") }); i >= 0 {
		releaseImage = pkg.Images[i]
	} else if os.Getenv("ACCEPTANCE_IMAGE") == "" {
		return errors.New("the package lists no pause image: set IMAGE to one in its archives, such as rancher/mirrored-pause:3.6")
	}
	return nil
}

func workloadImage() string {
	return cmp.Or(os.Getenv("ACCEPTANCE_IMAGE"), releaseImage, lab.PauseImage)
}

// release is the "old" or "new" package: the one given, or else the lab's.
func (s *site) release(t *testing.T, age string) string {
	t.Helper()
	if given := os.Getenv("ACCEPTANCE_" + strings.ToUpper(age)); given != "" {
		return given
	}
	path, err := lab.Package(s.ctx, s.engine.packaged(), age)
	must(t, err)
	return path
}

// patience is the timeout that a scenario has for the lab's packages, or enough for a real engine if others were given.
func patience(usual string) string {
	if os.Getenv("ACCEPTANCE_OLD") != "" {
		return "6m"
	}
	return usual
}
