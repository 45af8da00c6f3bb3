package host

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"strings"
)

// sealed is content followed by a seal: its SHA-256 in hex. A host keeps no
// upload without one. Content whose SHA-256 is not want, if that is given, ends
// in an error instead.
//
// The seal comes last because an image archive's is not known until it is made.
func sealed(content io.Reader, want string) io.Reader {
	s := &seal{want: want, sha256: sha256.New()}
	return io.MultiReader(io.TeeReader(content, s.sha256), s)
}

type seal struct {
	want   string
	sha256 hash.Hash
	text   io.Reader
}

func (s *seal) Read(p []byte) (int, error) {
	if s.text == nil {
		sum := hex.EncodeToString(s.sha256.Sum(nil))
		if s.want != "" && sum != s.want {
			return 0, errors.New("its unpacked copy on this machine is damaged; apply again")
		}
		s.text = strings.NewReader(sum)
	}
	return s.text.Read(p)
}
