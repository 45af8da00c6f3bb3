package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
)

const titleAnnotation = "org.opencontainers.image.title"

// outlineRequests bounds the requests to a registry at once.
const outlineRequests = 8

// Image finds a container image for one platform. Its layers are fetched when they are read.
func (c Client) Image(ctx context.Context, reference name.Reference, platform v1.Platform) (v1.Image, error) {
	return remote.Image(reference, remote.WithContext(ctx), remote.WithPlatform(platform),
		remote.WithAuthFromKeychain(authn.DefaultKeychain), remote.WithTransport(c.guarded()))
}

// registryOrigin is an OCI artifact with one layer for each file of a package.
type registryOrigin struct {
	reference name.Reference
	// arch chooses among packages that share a tag.
	arch    string
	options []remote.Option
	puller  *remote.Puller
}

func newRegistryOrigin(u *url.URL, through http.RoundTripper) (origin, error) {
	if u.User != nil {
		return nil, errors.New("an oci:// reference takes no credentials; use `docker login` or a credential helper")
	}
	var options []name.Option
	if cluster.IsLoopback(u.Hostname()) {
		options = append(options, name.Insecure)
	}
	// Without a default, a mistyped reference is not sent to Docker Hub.
	reference, err := name.ParseReference(u.Host+u.Path, append(options, name.WithDefaultRegistry(""))...)
	arch := u.Query().Get("arch")
	if err != nil || reference.Context().RegistryStr() == "" || u.Fragment != "" || (u.RawQuery != "" && u.RawQuery != "arch="+arch) {
		return nil, errors.New("write it as oci://REGISTRY/NAME:TAG or oci://REGISTRY/NAME@sha256:DIGEST; a tag has - where a version has +")
	}
	o := registryOrigin{reference: reference, arch: arch, options: []remote.Option{
		remote.WithTransport(through), remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithRetryBackoff(remote.Backoff{Duration: 200 * time.Millisecond, Factor: 3, Steps: 3}),
	}}
	o.puller, err = remote.NewPuller(o.options...)
	return o, err
}

func (o registryOrigin) key() string { return registryKey(o.reference, o.arch) }

func registryKey(reference name.Reference, arch string) string {
	return "oci://" + reference.Name() + " " + arch
}

func (o registryOrigin) at(digest v1.Hash) name.Digest {
	return o.reference.Context().Digest(digest.String())
}

func (o registryOrigin) offer(ctx context.Context, held sourceRecord) (offer, error) {
	if _, pinned := o.reference.(name.Digest); pinned && held.Digest != "" {
		return offer{record: held}, nil
	}
	found, err := o.puller.Get(ctx, o.reference)
	if err != nil {
		return offer{}, o.explain(err)
	}
	aliases := []string{registryKey(o.at(found.Digest), o.arch)}
	if found.MediaType.IsIndex() {
		digest, err := chooseManifest(found.Manifest, o.arch)
		if err != nil {
			return offer{}, err
		}
		if digest.Hex == held.Digest {
			return offer{record: held, aliases: aliases}, nil
		}
		if found, err = o.puller.Get(ctx, o.at(digest)); err != nil {
			return offer{}, o.explain(err)
		}
		aliases = append(aliases, registryKey(o.at(digest), ""))
	}
	layers, err := packageLayers(found.Manifest)
	if err != nil {
		return offer{}, err
	}
	archive := func() io.ReadCloser {
		r, w := io.Pipe()
		go func() { w.CloseWithError(o.writeArchive(ctx, w, layers)) }()
		return r
	}
	outline := func(ctx context.Context) ([]bundle.Entry, error) { return o.outline(ctx, layers) }
	return offer{record: sourceRecord{Digest: found.Digest.Hex}, aliases: aliases, archive: archive, outline: outline}, nil
}

func (o registryOrigin) explain(err error) error {
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		switch answer.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			return fmt.Errorf("the registry refused access; run `docker login %s`, or check its credential helper: %w",
				o.reference.Context().RegistryStr(), err)
		case http.StatusNotFound:
			return fmt.Errorf("the registry has no such package; check the name and the tag: %w", err)
		}
	}
	return err
}

// chooseManifest never goes by this machine's architecture, which says nothing
// about the hosts and would give two operators different plans.
func chooseManifest(raw []byte, arch string) (v1.Hash, error) {
	index, err := v1.ParseIndexManifest(bytes.NewReader(raw))
	if err != nil {
		return v1.Hash{}, fmt.Errorf("reading the index: %w", err)
	}
	var (
		offered []string
		digests []v1.Hash
	)
	for _, m := range index.Manifests {
		its := ""
		if m.Platform != nil {
			its = m.Platform.Architecture
			offered = append(offered, its)
		}
		if (arch == "" || arch == its) && its != "unknown" && !slices.Contains(digests, m.Digest) {
			digests = append(digests, m.Digest)
		}
	}
	switch {
	case len(digests) == 1:
		return digests[0], nil
	case len(offered) == 0:
		return v1.Hash{}, errors.New("the index names no package for any architecture")
	}
	return v1.Hash{}, fmt.Errorf("the reference has packages for %s; name the hosts' architecture by ending it like ?arch=%s",
		strings.Join(offered, ", "), offered[0])
}

// packageLayers refuses, before anything is downloaded, what an archive could not hold.
func packageLayers(raw []byte) ([]v1.Descriptor, error) {
	manifest, err := v1.ParseManifest(bytes.NewReader(raw))
	if err != nil {
		return nil, fmt.Errorf("reading the manifest: %w", err)
	}
	if !slices.ContainsFunc(manifest.Layers, func(l v1.Descriptor) bool { return l.Annotations[titleAnnotation] == bundle.DefinitionName }) {
		return nil, errors.New("the artifact has no distro.yaml, so it is not a package; it may be a container image or a chart")
	}
	if len(manifest.Layers) > tarfile.MaxEntries {
		return nil, fmt.Errorf("the artifact has more than %d layers", tarfile.MaxEntries)
	}
	var total int64
	for _, layer := range manifest.Layers {
		title := layer.Annotations[titleAnnotation]
		if err := tarfile.CheckName(title); err != nil {
			return nil, err
		}
		if layer.Size < 0 || layer.Size > blob.MaxSize-total {
			return nil, fmt.Errorf("%s takes the package over the limit of %s unpacked", title, humanize.IBytes(blob.MaxSize))
		}
		total += layer.Size
	}
	return manifest.Layers, nil
}

// writeArchive makes a tar of the layers, so that one reader verifies every kind of source.
func (o registryOrigin) writeArchive(ctx context.Context, w io.Writer, layers []v1.Descriptor) error {
	return tarfile.Write(w, "none", collection.Map(layers, func(d v1.Descriptor) tarfile.Member {
		content := func(w io.Writer) error { return o.copyLayer(ctx, w, d) }
		return tarfile.Member{Name: d.Annotations[titleAnnotation], Mode: 0o644, Size: d.Size, Copy: content}
	}))
}

// outline takes each file's size and SHA-256 from the registry's manifest.
func (o registryOrigin) outline(ctx context.Context, layers []v1.Descriptor) ([]bundle.Entry, error) {
	entries, byTitle := make([]bundle.Entry, len(layers)), map[string]v1.Descriptor{}
	for i, d := range layers {
		title := d.Annotations[titleAnnotation]
		entries[i], byTitle[title] = bundle.Entry{Path: title, Size: d.Size, Digest: d.Digest.Hex}, d
	}
	return entries, bundle.Outline(entries, func(wanted []*bundle.Entry) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(outlineRequests)
		for _, e := range wanted {
			group.Go(func() error {
				var data bytes.Buffer
				err := o.copyLayer(ctx, &data, byTitle[e.Path])
				*e = bundle.NewEntry(e.Path, data.Bytes())
				return err
			})
		}
		return group.Wait()
	})
}

// copyLayer relies on the client to check the digest at the end of the content.
func (o registryOrigin) copyLayer(ctx context.Context, w io.Writer, d v1.Descriptor) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", d.Annotations[titleAnnotation], withoutURL(err))
		}
	}()
	layer, err := o.puller.Layer(ctx, o.at(d.Digest))
	if err != nil {
		return err
	}
	content, err := layer.Compressed()
	if err != nil {
		return err
	}
	defer content.Close()
	n, err := io.Copy(w, io.LimitReader(content, d.Size+1))
	if err == nil && n != d.Size {
		return tarfile.Damaged("it does not have the size that the registry's manifest gives")
	}
	return err
}
