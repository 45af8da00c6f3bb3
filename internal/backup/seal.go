package backup

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash"
)

// snapshotSeal checks an etcd snapshot as it passes: its last bytes are the SHA-256 of the rest.
type snapshotSeal struct {
	left int64
	hash hash.Hash
	sum  []byte
}

func newSnapshotSeal(size int64) *snapshotSeal {
	return &snapshotSeal{left: max(0, size-sha256.Size), hash: sha256.New()}
}

func (s *snapshotSeal) Write(p []byte) (int, error) {
	n := min(int64(len(p)), s.left)
	s.hash.Write(p[:n])
	s.left, s.sum = s.left-n, append(s.sum, p[n:]...)
	return len(p), nil
}

func (s *snapshotSeal) check() error {
	if !bytes.Equal(s.hash.Sum(nil), s.sum) {
		return errors.New("etcd's snapshot does not match its own checksum")
	}
	return nil
}
