package backup

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"
)

// maxSmall bounds the files that are held in memory.
const maxSmall = 8 << 20

// Reader is a backup of which only the description has been read.
type Reader struct {
	Description
	stored  io.ReadCloser
	plain   *zstd.Decoder
	archive *tar.Reader
}

// Open opens the backup at a path or URL. Its caller closes it.
func Open(ctx context.Context, location, identity string) (*Reader, error) {
	identities, err := parseIdentities(identity)
	if err != nil {
		return nil, err
	}
	store, name, err := locate(location)
	if err != nil {
		return nil, err
	}
	r := &Reader{}
	if r.stored, err = store.get(ctx, name); err != nil {
		return nil, err
	}
	if err := r.begin(identities); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) begin(identities []age.Identity) error {
	decrypted, err := age.Decrypt(r.stored, identities...)
	if errors.As(err, new(*age.NoIdentityMatchError)) {
		return errors.New("it was encrypted for other keys than the identity given")
	} else if err != nil {
		return errors.New("it is not a backup, or its beginning is damaged") // age would quote the file
	}
	if r.plain, err = zstd.NewReader(decrypted, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(32<<20)); err != nil {
		return err
	}
	r.archive = tar.NewReader(r.plain)
	header, err := r.archive.Next()
	if err != nil {
		return damaged(err)
	}
	if header.Name != descriptionFile {
		return errors.New("it is not a backup: it does not begin with " + descriptionFile)
	}
	err = json.NewDecoder(io.LimitReader(r.archive, maxSmall)).Decode(&r.Description)
	if r.Format > Format {
		return fmt.Errorf("it has format %d and this release reads format %d; use the release that wrote it, or a later one", r.Format, Format)
	} else if err != nil {
		return damaged(err)
	}
	return nil
}

func damaged(err error) error { return fmt.Errorf("it is cut short or altered: %w", err) }

// Close lets go of the file or the connection.
func (r *Reader) Close() {
	if r.plain != nil {
		r.plain.Close()
	}
	_ = r.stored.Close() // it was only read
}

// Unpack hands over each file of the datastore, and returns the keys. Nothing
// that it has handed over may be relied on unless it succeeds.
func (r *Reader) Unpack(take func(name string, content io.Reader) error) (keys []Key, _ error) {
	wanted, found := []string{dataDir + EtcdFile}, false
	if r.SQLite {
		wanted = []string{dataDir + SQLiteFile, dataDir + SQLiteFile + "-wal"}
	}
	for {
		header, err := r.archive.Next()
		switch {
		case errors.Is(err, io.EOF) && found:
			if _, err := io.Copy(io.Discard, r.plain); err != nil { // age vouches for the end only once it is read
				return nil, damaged(err)
			}
			return keys, nil
		case err != nil:
			return nil, damaged(err)
		case slices.Contains(wanted, header.Name):
			found = found || header.Name == wanted[0]
			err = r.handOver(header, take)
		case strings.HasPrefix(header.Name, keysDir+"/") && header.Name == path.Clean(header.Name) && header.Size <= maxSmall:
			key := Key{Path: strings.TrimPrefix(header.Name, keysDir)}
			if key.Content, err = io.ReadAll(r.archive); err != nil {
				err = damaged(err)
			}
			keys = append(keys, key)
		default:
			err = fmt.Errorf("it holds %q, which no backup does", header.Name)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (r *Reader) handOver(header *tar.Header, take func(string, io.Reader) error) error {
	source := &noting{Reader: r.archive}
	err := copyChecked(header.Name, header.Size, io.Discard, func(check io.Writer) error {
		return take(path.Base(header.Name), io.TeeReader(source, check))
	})
	if source.err != nil {
		return damaged(source.err)
	}
	return err
}

// noting tells a failure to read from one of whoever reads.
type noting struct {
	io.Reader
	err error
}

func (n *noting) Read(p []byte) (int, error) {
	count, err := n.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		n.err = err
	}
	return count, err
}

// Inspect describes a backup. With whole set, it checks all of it too.
func Inspect(ctx context.Context, location, identity string, whole bool) (*Description, error) {
	r, err := Open(ctx, location, identity)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if whole {
		_, err = r.Unpack(func(_ string, content io.Reader) error {
			_, err := io.Copy(io.Discard, content)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return &r.Description, nil
}
