//go:build unix

package source

import (
	"os"

	"golang.org/x/sys/unix"
)

func changeIdentity(file *os.File) (changed int64, inode uint64, err error) {
	var stat unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &stat); err != nil {
		return 0, 0, err
	}
	return stat.Ctim.Nano(), stat.Ino, nil
}
