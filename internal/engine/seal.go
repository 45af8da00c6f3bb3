package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"math/bits"
	"strings"
)

// sealSize is known to receive in files.sh.
const sealSize = 100

// sealed is content followed by a seal: its SHA-256, and what cksum must say of it.
// A host keeps no upload without one. Content whose SHA-256 is not want, if that
// is given, ends in an error instead.
//
// The hashing is done here because many hosts' sha256sum is slower than their
// network. SSH vouches for the bytes on the way, and cksum for those on disk.
func sealed(content io.Reader, want string) io.Reader {
	s := &seal{want: want, sha256: sha256.New()}
	return io.MultiReader(io.TeeReader(content, io.MultiWriter(s.sha256, &s.crc)), s)
}

type seal struct {
	want   string
	sha256 hash.Hash
	crc    cksum
	text   io.Reader
}

func (s *seal) Read(p []byte) (int, error) {
	if s.text == nil {
		sum := hex.EncodeToString(s.sha256.Sum(nil))
		if s.want != "" && sum != s.want {
			return 0, errors.New("its unpacked copy on this machine is damaged; apply again")
		}
		s.text = strings.NewReader(fmt.Sprintf("%-*s", sealSize, sum+" "+s.crc.String()))
	}
	return s.text.Read(p)
}

// cksum is the CRC of POSIX. That is Go's fast IEEE one with the bits of each byte reversed.
type cksum struct {
	// register is the reflected one, and starts at zero.
	register uint32
	size     uint64
	mirrored [4096]byte
}

func (c *cksum) Write(p []byte) (int, error) {
	c.size += uint64(len(p))
	for rest := p; len(rest) > 0; {
		n := copy(c.mirrored[:], rest)
		for i := 0; i < n; i += 8 {
			word := c.mirrored[i : i+8]
			binary.BigEndian.PutUint64(word, bits.Reverse64(binary.LittleEndian.Uint64(word)))
		}
		c.register, rest = ^crc32.Update(^c.register, crc32.IEEETable, c.mirrored[:n]), rest[n:]
	}
	return len(p), nil
}

// String is what the command prints for its standard input.
func (c cksum) String() string {
	size := c.size
	for rest := size; rest > 0; rest >>= 8 {
		_, _ = c.Write([]byte{byte(rest)})
	}
	return fmt.Sprint(^bits.Reverse32(c.register), size)
}
