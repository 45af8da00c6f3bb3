package backup

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"

	"terraform-provider-cargoship/internal/cluster"
)

// Contents are all that goes into a backup.
type Contents struct {
	Description
	Keys []Key
	Data []Source
}

// Source is a file of the datastore, which Copy streams.
type Source struct {
	Name string
	Size int64
	Copy func(io.Writer) error
}

// Save writes a backup and reads it back, and only then prunes the cluster's earlier ones. It returns where it went.
func Save(ctx context.Context, settings cluster.Backup, c Contents) (string, error) {
	recipients, err := parseRecipients(settings.Recipients)
	if err != nil {
		return "", fmt.Errorf("a recipient: %w", err)
	}
	store, err := openStore(settings.To)
	if err != nil {
		return "", err
	}
	name, written := nameOf(c.Description), sha256.New()
	stream, sink := io.Pipe()
	packed := make(chan error, 1)
	go func() {
		err := c.pack(io.MultiWriter(written, sink), recipients)
		sink.CloseWithError(err)
		packed <- err
	}()
	err = store.put(ctx, name, stream)
	stream.CloseWithError(err)
	if errPack := <-packed; errPack != nil && !errors.Is(errPack, err) {
		err = errPack
	}
	if err != nil {
		return "", fmt.Errorf("writing %s: %w", store.location(name), err)
	}
	if err := readBack(ctx, store, name, written.Sum(nil)); err != nil {
		return "", errors.Join(fmt.Errorf("reading %s back: %w", store.location(name), err), store.remove(ctx, name))
	}
	return store.location(name), prune(ctx, store, name, c.UID, settings.Keep)
}

func (c Contents) pack(out io.Writer, recipients []age.Recipient) error {
	c.Format = Format
	description, err := json.MarshalIndent(c.Description, "", "  ")
	if err != nil {
		return err
	}
	encrypted, err := age.Encrypt(out, recipients...)
	if err != nil {
		return err
	}
	compressed, err := zstd.NewWriter(encrypted, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	files := []Source{sourceOf(descriptionFile, description)}
	for _, key := range c.Keys {
		files = append(files, sourceOf(keysDir+key.Path, key.Content))
	}
	for _, file := range c.Data {
		file.Name = dataDir + file.Name
		files = append(files, file)
	}
	archive := tar.NewWriter(compressed)
	for _, file := range files {
		if err := archive.WriteHeader(&tar.Header{Name: file.Name, Size: file.Size, Mode: 0o600, ModTime: c.Taken}); err != nil {
			return err
		}
		if err := copyChecked(file.Name, file.Size, archive, file.Copy); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close(), encrypted.Close())
}

func sourceOf(name string, content []byte) Source {
	return Source{name, int64(len(content)), func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}}
}

// copyChecked has a file copied, and checks it on the way if it is etcd's.
func copyChecked(name string, size int64, to io.Writer, copyTo func(io.Writer) error) error {
	if name != dataDir+EtcdFile {
		return copyTo(to)
	}
	seal := newSnapshotSeal(size)
	if err := copyTo(io.MultiWriter(to, seal)); err != nil {
		return err
	}
	return seal.check()
}

// readBack compares what is stored with what was written, which takes no private key.
func readBack(ctx context.Context, store store, name string, want []byte) error {
	stored, err := store.get(ctx, name)
	if err != nil {
		return err
	}
	defer stored.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, stored); err != nil {
		return err
	}
	if !bytes.Equal(hash.Sum(nil), want) {
		return errors.New("it is not what was written")
	}
	return nil
}
