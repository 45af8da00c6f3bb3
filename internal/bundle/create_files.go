package bundle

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
)

func (b *builder) stageFile(ctx context.Context, f declaredFile) error {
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
		member := b.scratch.path("member-" + hexSum([]byte(f.entry)))
		if err := Extract(ctx, local, f.ExtractPath, member); err != nil {
			return fmt.Errorf("extracting %s: %w", f.ExtractPath, err)
		}
		local = member
	}
	if err := b.stageLocal(ctx, f.entry, local, bool(f.Executable)); err != nil {
		return err
	}
	err = f.checkDigest(b.staged[f.entry].Digest)
	if err != nil && f.ExtractPath != "" {
		return fmt.Errorf("%w (with extractPath, shasum is that of the extracted file)", err)
	}
	return err
}

// locate downloads a URL, and resolves a path.
func (b *builder) locate(ctx context.Context, source string, pinned bool) (localCopy, error) {
	switch {
	case IsRemote(source):
		return b.download(ctx, source, pinned)
	case filepath.IsAbs(source):
		return localCopy{path: source}, nil
	}
	return localCopy{path: filepath.Join(b.opts.Dir, filepath.FromSlash(source))}, nil
}

func hashFile(ctx context.Context, name string) (string, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file, so it can have no checksum", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	_, digest, err := copyHashed(ctx, io.Discard, file)
	return digest, errors.Join(err, file.Close())
}

func (b *builder) stageDirectory(ctx context.Context, f declaredFile, dir string) error {
	if f.Shasum != "" || f.ExtractPath != "" {
		return errors.New("the source is a directory, which can have no shasum or extractPath")
	}
	before := len(b.staged)
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && strings.HasPrefix(d.Name(), scratchPrefix):
			return fs.SkipDir
		case d.IsDir():
			return nil
		}
		return b.stageLocal(ctx, path.Join(f.entry, name), filepath.Join(dir, name), bool(f.Executable))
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
	if err := checkEntryName(entry); err != nil {
		return err
	}
	if info, err := os.Stat(local); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", local)
	}
	file, err := os.Open(local)
	if err != nil {
		return err
	}
	size, digest, err := copyHashed(ctx, io.Discard, file)
	b.staged[entry] = stagedEntry{Entry: Entry{Path: entry, Size: size, Digest: digest}, file: local, executable: executable}
	return errors.Join(err, file.Close())
}
