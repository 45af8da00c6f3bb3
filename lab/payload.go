package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"terraform-provider-cargoship/internal/bundle/build"
)

// PayloadDir is where hosts get the files of a PayloadPackage.
const PayloadDir = "/var/lib/payload"

// PayloadPackage builds in dir a package of the k3s stand-in that also carries
// files of the given size, which do not compress. They stay in dir/payload.
func PayloadPackage(ctx context.Context, dir string, files int, size int64) (string, error) {
	if err := Definition(ctx, "k3s", "old", dir); err != nil {
		return "", err
	}
	if files > 0 {
		if err := addPayload(dir, files, size); err != nil {
			return "", fmt.Errorf("writing the payload: %w", err)
		}
	}
	return build.Create(ctx, build.Options{Dir: dir, Output: dir})
}

func addPayload(dir string, files int, size int64) error {
	definition, err := os.ReadFile(filepath.Join(dir, "distro.yaml"))
	if err != nil {
		return err
	}
	entry := "    files: [{source: payload, target: " + PayloadDir + "}]\n    os:\n"
	if err := writeTree(dir, map[string]string{"distro.yaml": strings.Replace(string(definition), "    os:\n", entry, 1)}); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(dir, "payload"), 0o755); err != nil {
		return err
	}
	random := rand.NewChaCha8([32]byte{})
	for i := range files {
		file, err := os.Create(filepath.Join(dir, "payload", fmt.Sprint(i)))
		if err != nil {
			return err
		}
		_, err = io.CopyN(file, random, size)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Staged is the number of uploads of that size that a host has received whole, and not yet put in place.
func (l *Lab) Staged(ctx context.Context, host string, size int64) (int, error) {
	out, err := l.Exec(ctx, host, nil, "sh", "-c", `find /var/lib/cargoship/staging -size "$0"c ! -name '*.*' || :`, fmt.Sprint(size))
	return len(strings.Fields(out)), err
}
