package build

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/bundle/internal/scratch"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/digest"
)

func (b *builder) stageFile(ctx context.Context, f bundle.DeclaredFile) error {
	b.say("file  %s", f.Target)
	local, err := b.fetch(ctx, f)
	if err != nil {
		return err
	}
	info, err := os.Stat(local)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return b.stageDirectory(ctx, f, local)
	case f.ExtractPath != "":
		member := b.scratch.Path("member-" + digest.Sum(f.Entry))
		if err := Extract(ctx, local, f.ExtractPath, member); err != nil {
			return fmt.Errorf("extracting %s: %w", f.ExtractPath, err)
		}
		local = member
	}
	return b.stageDeclared(ctx, f, local)
}

// stageDeclared stages a single file, and holds it to its shasum.
func (b *builder) stageDeclared(ctx context.Context, f bundle.DeclaredFile, local string) error {
	if err := b.stageLocal(ctx, f.Entry, local, bool(f.Executable)); err != nil {
		return err
	}
	sum := b.staged[f.Entry].Digest
	if isUnpinned(f) {
		b.say("warning: nothing vouches for %s; to hold it to what came, give it shasum: %s", f.Field, sum)
	}
	err := f.CheckDigest(sum)
	if err != nil && f.ExtractPath != "" {
		return fmt.Errorf("%w (with extractPath, shasum is that of the extracted file)", err)
	}
	return err
}

// localCopy is a source on this machine.
type localCopy struct {
	path string
	// digest is known for a download.
	digest string
}

// locate resolves a path, and downloads a URL once, however many files come out of it.
func (b *builder) locate(ctx context.Context, from string, pinned bool) (local localCopy, err error) {
	key := fmt.Sprint(pinned, from)
	switch earlier, downloaded := b.downloads[key]; {
	case downloaded:
		return earlier, nil
	case source.IsRemote(from):
		local.path = b.scratch.Path("download-" + digest.Sum(key))
		if local.digest, err = b.opts.Client.Download(ctx, from, local.path, pinned); err == nil {
			b.downloads[key] = local
		}
		return local, err
	case filepath.IsAbs(from):
		return localCopy{path: from}, nil
	}
	return localCopy{path: filepath.Join(b.opts.Dir, filepath.FromSlash(from))}, nil
}

// readHead returns no more than limit bytes of a file.
func readHead(name string, limit int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func (b *builder) stageDirectory(ctx context.Context, f bundle.DeclaredFile, dir string) error {
	if f.Shasum != "" || f.ExtractPath != "" {
		return errors.New("the source is a directory, which can have no shasum or extractPath")
	}
	before := len(b.staged)
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && strings.HasPrefix(d.Name(), scratch.Prefix):
			return fs.SkipDir
		case d.IsDir():
			return nil
		}
		return b.stageLocal(ctx, path.Join(f.Entry, name), filepath.Join(dir, name), bool(f.Executable))
	})
	if err == nil && len(b.staged) == before {
		return errors.New("the directory holds no file")
	}
	return err
}

// stageLocal hashes a file where it lies.
func (b *builder) stageLocal(ctx context.Context, entry, local string, executable bool) error {
	if strings.ContainsFunc(entry, unicode.IsSpace) {
		return fmt.Errorf("%q has a space in its name, which checksums.txt cannot list", entry)
	}
	if err := tarfile.CheckName(entry); err != nil {
		return err
	}
	size, digest, err := blob.Load(ctx, io.Discard, local)
	if err != nil {
		return err
	}
	head, err := readHead(local, bundle.HeadSize)
	read := bundle.Entry{Path: entry, Size: size, Digest: digest, Program: bundle.ProgramOf(head)}
	b.staged[entry] = stagedEntry{Entry: read, file: local, executable: executable}
	return err
}
