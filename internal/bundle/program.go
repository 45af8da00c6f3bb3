package bundle

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

// Program says what can run a file: an architecture in Go's spelling, or one of the values below.
type Program string

// What a file can be beside a program for a known architecture.
const (
	// Unread is a file that was not looked at, or a program for an architecture that is not known here.
	Unread    Program = ""
	Script    Program = "script"
	NoProgram Program = "none"
)

// HeadSize is as much of a file as ProgramOf needs.
const HeadSize = 64

// ProgramOf goes by a file's first bytes.
func ProgramOf(head []byte) Program {
	const machineAt = 18
	switch {
	case bytes.HasPrefix(head, []byte("#!")):
		return Script
	case !bytes.HasPrefix(head, []byte(elf.ELFMAG)) || len(head) < machineAt+2:
		return NoProgram
	}
	var order binary.ByteOrder = binary.LittleEndian
	if elf.Data(head[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order = binary.BigEndian
	}
	return map[elf.Machine]Program{
		elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64", elf.EM_ARM: "arm", elf.EM_PPC64: "ppc64le", elf.EM_S390: "s390x", elf.EM_RISCV: "riscv64",
	}[elf.Machine(order.Uint16(head[machineAt:]))]
}

// Foreign reports whether it is a program that a machine of this architecture cannot run.
func (p Program) Foreign(arch string) bool {
	return p != Unread && p != Script && p != NoProgram && string(p) != arch && (p != "arm" || arch != "arm64")
}
