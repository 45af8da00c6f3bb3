package distro

import (
	"debug/elf"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
)

func TestAProgramMustBeOneForItsHost(t *testing.T) {
	program := func(machine elf.Machine) string {
		return elf.ELFMAG + "\x02\x01" + strings.Repeat("\x00", 12) + string([]byte{byte(machine), 0})
	}
	for head, want := range map[string]string{
		program(elf.EM_X86_64): "", "#!/bin/sh\n": "", program(elf.EM_AARCH64): "is a program for arm64, and goes to amd64",
		"<html>": "is not a Linux program", "\x1f\x8b": "extractPath", "": "is empty",
	} {
		file := bundle.File{Target: "/usr/local/bin/k3s", Kind: record.KindEngine, Mode: 0o755, Size: int64(len(head)), Program: bundle.ProgramOf([]byte(head))}
		got := CheckParts([]Part{{Name: "k3s"}}, []bundle.File{file}, "amd64", cluster.Worker, nil).Error()
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: got %q, want %q", head, got, want)
		}
	}
}
