package bundle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const sourceRecordVersion = 1

// sourceRecord is what a URL or reference last stood for. It is filed under a
// hash, because a URL may carry a token.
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

func (d downloads) recordPath(key string) string {
	return filepath.Join(d.cache.dir, "sources", hexSum([]byte(key))+".json")
}

func (d downloads) archivePath(digest string) string {
	return filepath.Join(d.cache.dir, "downloads-v1", digest)
}

func (d downloads) recall(key string) sourceRecord {
	if d.cache.dir == "" {
		return sourceRecord{}
	}
	data, err := os.ReadFile(d.recordPath(key))
	var record sourceRecord
	if err != nil || json.Unmarshal(data, &record) != nil || record.Version != sourceRecordVersion {
		return sourceRecord{}
	}
	return record
}

func (d downloads) remember(key string, record sourceRecord) error {
	if d.cache.dir == "" {
		return nil
	}
	record.Version, record.Confirmed = sourceRecordVersion, time.Now().UTC()
	return saveJSON(d.recordPath(key), record)
}

// open returns nil for a copy that is absent or damaged: both are fetched again.
func (d downloads) open(ctx context.Context, digest string) *Package {
	if d.cache.dir == "" || !sha256Pattern.MatchString(digest) {
		return nil
	}
	p, _ := openFile(ctx, d.archivePath(digest), d.cache, d.reverify)
	if p == nil && d.metadataOnly && !d.reverify {
		if entries, ok := d.cache.load(outlineStamp(digest)); ok {
			p, _ = verify(entries)
		}
	}
	return p
}

// outlineStamp files an outline among the indexes. A digest's content never changes.
func outlineStamp(digest string) stamp { return stamp{Path: "outline of " + digest} }

func (d downloads) fetchOutline(ctx context.Context, o offer) (*Package, error) {
	entries, err := o.outline(ctx)
	if err != nil {
		return nil, err
	}
	p, err := verify(entries)
	if err == nil {
		_ = d.cache.save(outlineStamp(o.record.Digest), entries) // Without it the next Open asks again.
	}
	return p, err
}

// fetch downloads and verifies a package, and returns it with its digest in the cache.
func (d downloads) fetch(ctx context.Context, o offer) (*Package, string, error) {
	if d.metadataOnly && o.outline != nil {
		p, err := d.fetchOutline(ctx, o)
		return p, o.record.Digest, err
	}
	content := o.archive()
	defer content.Close()
	dir, err := unpackDir(d.cache.dir)
	if err != nil {
		return nil, "", fmt.Errorf("making a directory to download into: %w", err)
	}
	local := dir.path("package")
	_, digest, err := writeHashed(ctx, local, content)
	if err != nil {
		return nil, "", errors.Join(fmt.Errorf("downloading: %w", err), dir.remove())
	}
	if o.record.Digest != "" {
		digest = o.record.Digest
	}
	kept := d.archivePath(digest)
	if d.cache.dir == "" || os.MkdirAll(filepath.Dir(kept), 0o700) != nil || os.Rename(local, kept) != nil {
		// With no cache to keep it, the copy lasts as long as the package.
		p, err := openFile(ctx, local, cache{}, true)
		if err != nil {
			return nil, "", errors.Join(err, dir.remove())
		}
		p.store.download = dir
		return p, digest, nil
	}
	_ = dir.remove() // A later run sweeps up what is left.
	p, err := openFile(ctx, kept, d.cache, true)
	if err != nil && ctx.Err() == nil {
		_ = os.Remove(kept) // It would only be refused again.
	}
	return p, digest, err
}
