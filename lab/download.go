package lab

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"

	"terraform-provider-cargoship/internal/bundle/build"
)

// download is one file of a project's own release.
type download struct {
	url string
	// checksums is the URL of the file in which the project publishes the SHA-256 of url.
	checksums string
	// members are the paths of the programs in a .zip or .tar.gz. With none, the file is itself the program.
	members []string
}

// downloaded returns a prefix whose bin directory holds the programs of every download.
func downloaded(ctx context.Context, name string, downloads []download) (string, error) {
	return cached(ctx, name, []string{fmt.Sprint(downloads)}, func(dir string) error {
		// bin appears only once it is complete, so a failure leaves no program behind.
		staging := filepath.Join(dir, "staging")
		if err := os.Mkdir(staging, 0o755); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(staging) }()
		for _, d := range downloads {
			if err := d.install(ctx, staging); err != nil {
				return fmt.Errorf("%w. Try again, or put micromamba on PATH to take it from conda-forge", err)
			}
		}
		return os.Rename(staging, filepath.Join(dir, "bin"))
	})
}

// install puts the programs in dir. Nothing is unpacked or made executable before its checksum has matched.
func (d download) install(ctx context.Context, dir string) error {
	name := path.Base(d.url)
	var list strings.Builder
	if err := get(ctx, d.checksums, &list); err != nil {
		return err
	}
	want, err := build.FindChecksum(list.String(), name)
	if err != nil {
		return fmt.Errorf("%s: %w, so that file cannot be verified", d.checksums, err)
	}

	file, err := os.CreateTemp(dir, "download")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	defer file.Close()
	hash := sha256.New()
	if err := get(ctx, d.url, io.MultiWriter(file, hash)); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != want {
		return fmt.Errorf("%s has SHA-256 %s, but %s says %s: it was damaged or altered on the way, and is discarded",
			d.url, got, d.checksums, want)
	}
	if len(d.members) == 0 {
		return errors.Join(file.Chmod(0o755), os.Rename(file.Name(), filepath.Join(dir, name)))
	}
	for _, member := range d.members {
		program := filepath.Join(dir, path.Base(member))
		if err := build.Extract(ctx, file.Name(), member, program); err != nil {
			return fmt.Errorf("unpacking %s from %s: %w", member, d.url, err)
		}
		if err := os.Chmod(program, 0o755); err != nil {
			return err
		}
	}
	return nil
}

func get(ctx context.Context, url string, w io.Writer) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	// A release host redirects to signed URLs, which Referer would pass on.
	client := *http.DefaultClient
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		next.Header.Del("Referer")
		if len(via) >= 10 {
			return errors.New("too many redirects")
		}
		return nil
	}
	resp, err := client.Do(req)
	if err != nil {
		return fmt.Errorf("downloading: %w", err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("downloading %s: the server answered %s", url, resp.Status)
	}
	if _, err := io.Copy(w, resp.Body); err != nil {
		return fmt.Errorf("downloading %s: %w", url, err)
	}
	return nil
}
