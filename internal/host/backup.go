package host

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/wait"
)

// BackUp takes a snapshot and sends it out of the cluster too, and says where it went.
// fixed are the controller's settings, where its record does not have them.
func (m *Machine) BackUp(ctx context.Context, to cluster.Backup, fixed []record.Setting) (string, error) {
	if err := m.do(ctx, "saving the datastore", job("noted_snapshot", m.Record.NodeName)); err != nil {
		return "", err
	}
	return m.sendSnapshot(ctx, to, fixed)
}

func (m *Machine) sendSnapshot(ctx context.Context, to cluster.Backup, fixed []record.Setting) (string, error) {
	var c backup.Contents
	err := wait.Until(ctx, min(time.Minute, m.Cluster.Timeout), func(ctx context.Context) (err error) {
		c.Description, err = m.describe(ctx)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("describing the cluster: %w", err)
	}
	if c.Fixed = m.Record.Fixed; len(c.Fixed) == 0 {
		c.Fixed = fixed
	}
	keys, err := m.ask(ctx, "reading the cluster's keys", plain("export_keys"))
	if err != nil {
		return "", err
	}
	if c.Keys, err = parseKeys(keys); err != nil {
		return "", err
	}
	if c.Data, err = m.snapshotSources(ctx, c.SQLite); err != nil {
		return "", err
	}
	return backup.Save(ctx, to, c)
}

// BackUpAlone takes a snapshot for nothing but a backup, so that a schedule does not push out those from before an upgrade.
func (m *Machine) BackUpAlone(ctx context.Context, to cluster.Backup, fixed []record.Setting) (string, error) {
	if err := m.do(ctx, "saving the datastore", job("passing_snapshot", m.Record.NodeName)); err != nil {
		return "", err
	}
	location, err := m.sendSnapshot(ctx, to, fixed)
	return location, errors.Join(err, m.do(ctx, "deleting its snapshot", plain("drop_passing")))
}

func (m *Machine) describe(ctx context.Context) (backup.Description, error) {
	seen, err := m.Cluster.Prober.Observe(ctx, m.conn, true)
	if err != nil || seen.Cluster == nil || seen.Cluster.Nodes == nil {
		return backup.Description{}, cmp.Or(err, errors.New("it does not serve the Kubernetes API"))
	}
	e := seen.Host.Engine
	d := backup.Description{
		Cluster: m.Record.ClusterName, UID: seen.Cluster.UID, Taken: time.Now().UTC().Truncate(time.Second), Distro: e.Distro, Version: e.Version.String(),
		SQLite: e.Datastore == survey.SQLite, CA: e.CA, Inherited: seen.Host.ClusterAdopted(),
	}
	for _, n := range seen.Cluster.Nodes {
		d.Nodes = append(d.Nodes, backup.Node{Name: n.Name, Address: n.InternalIP, Role: n.Role()})
	}
	return d, nil
}

func (m *Machine) snapshotSources(ctx context.Context, sqlite bool) (sources []backup.Source, _ error) {
	out, err := m.ask(ctx, "finding its snapshot", plain("snapshot_files"))
	if err != nil || out == "" {
		return nil, cmp.Or(err, errors.New("its snapshot has gone"))
	}
	for _, line := range lines(out) {
		size, file, _ := strings.Cut(line, " ")
		source := backup.Source{Name: backup.EtcdFile, Copy: func(w io.Writer) error { return m.fetch(ctx, w, file) }}
		if source.Size, err = strconv.ParseInt(size, 10, 64); err != nil {
			return nil, fmt.Errorf("finding its snapshot: the host printed %q", line)
		}
		if sqlite {
			source.Name = path.Base(file)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// parseKeys reads what export_keys prints.
func parseKeys(text string) (keys []backup.Key, _ error) {
	for _, line := range lines(text) {
		encoded, file, _ := strings.Cut(line, " ")
		content, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || !path.IsAbs(file) {
			return nil, errors.New("reading the cluster's keys: the host printed something else")
		}
		keys = append(keys, backup.Key{Path: path.Clean(file), Content: content})
	}
	return keys, nil
}

func formatKeys(keys []backup.Key) (text []byte) {
	for _, key := range keys {
		text = fmt.Appendf(text, "%s %s\n", base64.StdEncoding.EncodeToString(key.Content), key.Path)
	}
	return text
}
