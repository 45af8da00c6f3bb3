package build

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/scratch"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/collection"
)

// Sign verifies the package in a file, and writes it to output with a signature. output may be that same
// file, which is replaced only by one that has been read back and verified.
func Sign(ctx context.Context, file, output string, key *ecdsa.PrivateKey) (err error) {
	if source.IsRemote(file) {
		return errors.New("only a file can be signed; sign it before it is published")
	}
	p, err := source.Client{}.Open(ctx, file, source.Options{Reverify: true})
	if err != nil {
		return err
	}
	entries, err := p.Sign(key)
	if err := errors.Join(err, p.Close()); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(output); err == nil {
		output = target
	}
	dir, err := scratch.New(filepath.Dir(output))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dir.Remove()) }()
	draft := dir.Path("package")
	if err := copyWith(ctx, draft, output, file, entries); err != nil {
		return fmt.Errorf("writing %s: %w", output, err)
	}
	if err := checkSigned(ctx, draft, &key.PublicKey); err != nil {
		return fmt.Errorf("reading the signed package back: %w", err)
	}
	return os.Rename(draft, output)
}

func copyWith(ctx context.Context, draft, name, file string, entries []bundle.Entry) error {
	from, err := os.Open(file)
	if err != nil {
		return err
	}
	defer from.Close()
	members := collection.Map(entries, func(e bundle.Entry) tarfile.Member {
		return tarfile.Member{Name: e.Path, Mode: 0o644, Size: e.Size, Data: e.Data}
	})
	if err := writeArchive(draft, name, func(w io.Writer, compression string) error {
		return tarfile.Rewrite(ctx, w, compression, from, members)
	}); err != nil {
		return err
	}
	info, err := from.Stat()
	if err != nil {
		return err
	}
	return os.Chmod(draft, info.Mode().Perm())
}

func checkSigned(ctx context.Context, file string, key *ecdsa.PublicKey) error {
	archive, err := os.Open(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	entries, err := bundle.Scan(ctx, archive)
	if err != nil {
		return err
	}
	p, err := bundle.Verify(entries, bundle.Archive{})
	if err != nil {
		return err
	}
	return p.CheckSignature(key)
}
