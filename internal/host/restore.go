package host

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strings"
	"sync"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/survey"
)

// StageBackup sends a backup's files to the host, and puts none to use.
func (m *Machine) StageBackup(ctx context.Context, r *backup.Reader) error {
	if err := m.do(ctx, "making room for the backup", plain("expect_backup")); err != nil {
		return err
	}
	keys, err := r.Unpack(func(name string, content io.Reader) error {
		return m.send(ctx, sealed(content), &m.Sent, plain("receive_backup", name))
	})
	if err != nil {
		return err
	}
	return m.do(ctx, "sending the backup's keys", plain("keep_keys").fed(formatKeys(keys)))
}

// CheckRestore fails if the host could not load a staged file, or with none its own etcd's data.
// It reports whether the revisions will then be past all that watchers have seen.
func (m *Machine) CheckRestore(ctx context.Context, staged string) (raises bool, _ error) {
	out, err := m.ask(ctx, "checking that it can be restored", plain("check_restore", staged, m.Record.Restore.Aside))
	return out == "", err
}

// Halt stops a controller's share of the control plane, and keeps it from starting at boot.
func (m *Machine) Halt(ctx context.Context) error {
	return m.do(ctx, "stopping its control plane", job("halt_engine"))
}

// SetAside moves a halted controller's data among its snapshots, under the name in its record.
func (m *Machine) SetAside(ctx context.Context) error {
	return m.do(ctx, "setting its data aside", job("set_aside", m.Record.Restore.Aside))
}

// Load makes the host the only member of a datastore that has what CheckRestore was given.
// configure is set when the engine's own files are to be made anew from ours.
func (m *Machine) Load(ctx context.Context, staged string, configure bool) error {
	return m.do(ctx, "loading the data", job("load", staged, m.Record.Restore.Aside, map[bool]string{true: "configure"}[configure]))
}

// TakeKeys gives a controller those of the one that gives access.
func (m *Machine) TakeKeys(ctx context.Context) error {
	keys, err := m.Cluster.Leader.ask(ctx, "reading the cluster's keys on "+m.Cluster.Leader.Key, plain("export_keys"))
	if err != nil {
		return err
	}
	return m.do(ctx, "writing the cluster's keys", plain("import_keys").fed([]byte(keys)))
}

// EndRestore deletes what was staged.
func (m *Machine) EndRestore(ctx context.Context) error {
	return m.do(ctx, "deleting the staged backup", plain("end_restore"))
}

// ClearNode deletes a Node whose machine is gone, with its pods.
func (c *Cluster) ClearNode(ctx context.Context, name string) error {
	return c.Await(ctx, func(ctx context.Context) error { return c.Leader.Do(ctx, "clear_node", name) })
}

// MarkRestored notes in the cluster the name of the restore that it is from. With none, it takes the note away.
func (c *Cluster) MarkRestored(ctx context.Context, name string) error {
	edit := survey.RestoredFrom + "=" + name
	if name == "" {
		edit = survey.RestoredFrom + "-"
	}
	return c.Await(ctx, func(ctx context.Context) error {
		return c.Leader.Do(ctx, "kube", "annotate", "--overwrite", "namespace", "kube-system", edit)
	})
}

// sealed is content followed by its SHA-256 in hex, which is not known before.
func sealed(content io.Reader) io.Reader {
	hash := sha256.New()
	seal := sync.OnceValue(func() io.Reader { return strings.NewReader(hex.EncodeToString(hash.Sum(nil))) })
	return io.MultiReader(io.TeeReader(content, hash), readerFunc(func(p []byte) (int, error) { return seal().Read(p) }))
}
