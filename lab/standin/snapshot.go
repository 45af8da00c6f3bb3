//go:build linux

package main

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

func (c *config) snapshotDir() string {
	return cmp.Or(c.get("dir"), c.get("etcd-snapshot-dir"), c.data("server/db/snapshots"))
}

func runSnapshot(ctx context.Context, c *config) error {
	supervisor, _, err := dialSupervisor(ctx, cmp.Or(c.get("etcd-server"), https("127.0.0.1", c.supervisorPort())), c.stored("token"), "server")
	if err == nil {
		err = supervisor.get(ctx, "/db/info", nil)
	}
	if err = errors.Join(err, c.identify()); err != nil {
		return fmt.Errorf("etcd datastore disabled or not running: %w", err)
	}
	verb := append(c.words, "")[0]
	if dir := c.snapshotDir(); dir != c.data("server/db/snapshots") && !exists(dir) {
		return fmt.Errorf("failed to get etcd-snapshot-dir: stat %s: no such file or directory", dir)
	}
	// No bucket ever answers.
	if c.on("etcd-s3") {
		return errors.New("failed to initialize S3 client")
	}
	switch verb {
	case "save":
		name := fmt.Sprintf("%s-%s-%d", cmp.Or(c.get("name"), "on-demand"), c.name, time.Now().Unix())
		if c.on("etcd-snapshot-compress") {
			name += ".zip"
		}
		var created []string
		if err := supervisor.post(ctx, "/db/snapshot", filepath.Join(c.snapshotDir(), name), &created); err != nil {
			return err
		}
		for _, name := range created {
			log.Printf(`time=%q level=info msg="Snapshot %s saved."`, time.Now().Format(time.RFC3339), name)
		}
	case "delete":
		for _, name := range c.words[1:] {
			if err := os.Remove(filepath.Join(c.snapshotDir(), filepath.Base(name))); err != nil {
				log.Printf("Snapshot %s not found.", name)
			} else {
				log.Printf("Snapshot %s deleted.", name)
			}
		}
	case "ls", "list":
		fmt.Println("Name Location Size Created")
		entries, _ := os.ReadDir(c.snapshotDir())
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				fmt.Printf("%s file://%s/%[1]s %[3]d %s\n", info.Name(), c.snapshotDir(), info.Size(), info.ModTime().Format(time.RFC3339))
			}
		}
	default:
		return fmt.Errorf("the stand-in has etcd-snapshot save, delete and ls, not %q", verb)
	}
	return nil
}

// saveSnapshot names what it has created. A file that cannot be written is only logged, so the command still succeeds.
func (s *server) saveSnapshot(ctx context.Context, path string) ([]string, error) {
	data, err := s.snapshotOfEtcd(ctx)
	if err != nil {
		return nil, err
	}
	if err := writeSnapshot(path, data); err != nil {
		log.Printf("Failed to take etcd snapshot: %v", err)
		return []string{}, nil
	}
	return []string{filepath.Base(path)}, nil
}

// snapshotOfEtcd is etcd's own, with the servers' secrets put into it first.
func (s *server) snapshotOfEtcd(ctx context.Context) (data []byte, _ error) {
	secrets, err := json.Marshal(s.secrets())
	if err != nil {
		return nil, err
	}
	if stored := secretsMark + hex.EncodeToString(secrets) + "."; stored != s.storedSecrets.Swap(stored) {
		if err := s.etcd.post(ctx, "/v3/kv/put", object{"key": []byte("/bootstrap"), "value": []byte(stored)}, nil); err != nil {
			s.storedSecrets.Store("")
			return nil, err
		}
	}
	body, err := s.etcd.open(ctx, http.MethodPost, "/v3/maintenance/snapshot", object{})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	for parts := json.NewDecoder(body); parts.More(); {
		var part struct{ Result struct{ Blob []byte } }
		if err := parts.Decode(&part); err != nil {
			return nil, err
		}
		data = append(data, part.Result.Blob...)
	}
	return data, nil
}
