package redact

import (
	"fmt"
	"testing"
)

func TestAReasonHasNoValueEvenWhenWrapped(t *testing.T) {
	err := fmt.Errorf("checking: %w", Require(false, `hunter"2`, "is wrong"))
	if got := Reason(err, "it"); got != "it is wrong" || err.Error() != `checking: "hunter\"2" is wrong` {
		t.Errorf("got %q from %v", got, err)
	}
}
