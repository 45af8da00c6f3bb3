package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/bundle/internal/scratch"
)

const (
	sourceRecordVersion = 1
	downloadsDir        = "downloads-v1"
)

// sourceRecord is what a URL or reference last stood for.
type sourceRecord struct {
	Version int `json:"version"`
	// Digest, in hex, is that of the file at a URL, or of a registry's manifest.
	Digest       string    `json:"digest"`
	ETag         string    `json:"etag,omitempty"`
	LastModified string    `json:"last_modified,omitempty"`
	Confirmed    time.Time `json:"confirmed"`
}

// downloads keeps fetched packages in the cache, each as an archive.
type downloads struct {
	cache    cache
	reverify bool
	// metadataOnly lets a package's outline stand in for it.
	metadataOnly bool
}

func (d downloads) archivePath(digest string) string {
	return filepath.Join(d.cache.dir, downloadsDir, digest)
}

func (d downloads) recall(key string) sourceRecord {
	if record := load[sourceRecord](d.cache, "sources", key); record.Version == sourceRecordVersion {
		return record
	}
	return sourceRecord{}
}

func (d downloads) remember(key string, record sourceRecord) error {
	record.Version, record.Confirmed = sourceRecordVersion, time.Now().UTC()
	return save(d.cache, "sources", key, record)
}

// open returns nil for a copy that is absent or damaged: both are fetched again.
func (d downloads) open(ctx context.Context, digest string) *bundle.Package {
	if d.cache.dir == "" || !blob.IsSum(digest) {
		return nil
	}
	p, _ := d.cache.openFile(ctx, bundle.Archive{Path: d.archivePath(digest)}, d.reverify)
	if p == nil && d.metadataOnly && !d.reverify {
		if entries, ok := d.cache.loadIndex(outlineStamp(digest)); ok {
			p, _ = bundle.Verify(entries, bundle.Archive{})
		}
	}
	return p
}

// outlineStamp files an outline among the indexes. A digest's content never changes.
func outlineStamp(digest string) stamp { return stamp{Path: "outline of " + digest} }

func (d downloads) fetchOutline(ctx context.Context, o offer) (*bundle.Package, error) {
	entries, err := o.outline(ctx)
	if err != nil {
		return nil, err
	}
	p, err := bundle.Verify(entries, bundle.Archive{})
	if err == nil {
		_ = d.cache.saveIndex(outlineStamp(o.record.Digest), entries) // Without it the next Open asks again.
	}
	return p, err
}

// fetch downloads and verifies a package, and returns it with its digest in the cache.
func (d downloads) fetch(ctx context.Context, o offer) (*bundle.Package, string, error) {
	if d.metadataOnly && o.outline != nil {
		p, err := d.fetchOutline(ctx, o)
		return p, o.record.Digest, err
	}
	content := o.archive()
	defer content.Close()
	dir, err := scratch.InCache(d.cache.dir)
	if err != nil {
		return nil, "", fmt.Errorf("making a directory to download into: %w", err)
	}
	local := dir.Path("package")
	_, digest, err := blob.Save(ctx, local, content)
	if err != nil {
		return nil, "", errors.Join(fmt.Errorf("downloading: %w", err), dir.Remove())
	}
	if o.record.Digest != "" {
		digest = o.record.Digest
	}
	kept := d.archivePath(digest)
	if d.cache.dir == "" || os.MkdirAll(filepath.Dir(kept), 0o700) != nil || os.Rename(local, kept) != nil {
		// With no cache to keep it, the copy lasts as long as the package.
		p, err := cache{}.openFile(ctx, bundle.Archive{Path: local, Remove: dir.Remove}, true)
		if err != nil {
			return nil, "", errors.Join(err, dir.Remove())
		}
		return p, digest, nil
	}
	_ = dir.Remove() // A later run sweeps up what is left.
	p, err := d.cache.openFile(ctx, bundle.Archive{Path: kept}, true)
	if err != nil && ctx.Err() == nil {
		_ = os.Remove(kept) // It would only be refused again.
	}
	return p, digest, err
}
