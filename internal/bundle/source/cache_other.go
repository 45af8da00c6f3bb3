//go:build !unix

package source

import "os"

func changeIdentity(*os.File) (changed int64, inode uint64, err error) { return 0, 0, nil }
