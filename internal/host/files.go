package host

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/record"
)

// File is a file to put on a host.
type File struct {
	Path string
	Kind record.Kind
	Mode fs.FileMode
	// Source identifies the content, and except for an image is its SHA-256. That and the size may be
	// a secret's, which may also differ at apply, so neither is stored with a reviewed step.
	Size   int64  `json:"-"`
	Source string `json:"-"`
	// Keys are ours in a file that others may add keys to.
	Keys []string
	// Secret is set when it may hold a write-only value, Packaged when it is the
	// package's as it stands, and Exists when the host has a file there already.
	Secret, Packaged, Exists bool
	// Public is set when it holds nothing from the configuration, and so may come by way of other hosts.
	Public bool `json:"-"`
	// Watched is set when the engine would apply it as a manifest. Skip keeps it from that, and so from pruning by it.
	Watched, Skip bool
}

// stagingName differs for each target and content, so that a later run can use a file that it finds staged.
func (f File) stagingName() string { return digest.Sum(f.Path + "\x00" + f.Source)[:32] }

// Claim lists files in the record before they exist, so that an uninstall
// finds them wherever a run stops, and keeps a copy of any that they replace.
func (m *Machine) Claim(ctx context.Context, files []File) error {
	var fresh, skips []string
	for _, f := range files {
		if m.Record.File(f.Path) == nil {
			original := f.Exists && m.Record.Adopted
			if !original || f.Kind != record.KindImage {
				fresh = append(fresh, f.Path)
			}
			m.Record.Files = append(m.Record.Files, record.File{Kind: f.Kind, Path: f.Path, Original: original})
		}
		// Or a run that stops after placing it would leave our keys looking like someone else's.
		entry := m.Record.File(f.Path)
		entry.Keys, entry.Secret = union(entry.Keys, f.Keys), entry.Secret || f.Secret
		if f.Skip {
			skips = append(skips, f.Path+".skip")
		}
		// It is ours to apply from now on, and to take away if the package drops it.
		if f.Packaged && f.Watched && m.Record.Manifest(f.Path) == nil {
			m.Record.Manifests = append(m.Record.Manifests, record.Manifest{File: f.Path, Packaged: true})
		}
	}
	if err := m.doEach(ctx, "keeping a copy of the files to be replaced", plain("displace"), fresh); err != nil {
		return err
	}
	if err := m.doEach(ctx, "taking manifests out of the engine's hands", plain("mark"), skips); err != nil {
		return err
	}
	return m.Save(ctx)
}

// Place moves claimed files from staging to their targets. The caller saves the record.
func (m *Machine) Place(ctx context.Context, files []File) error {
	if len(files) == 0 {
		return nil
	}
	var args []string
	for _, f := range files {
		args = append(args, f.stagingName(), f.Path, fmt.Sprintf("%o", f.Mode.Perm()))
	}
	out, err := m.ask(ctx, "placing files", plain("place", args...))
	if err != nil {
		return err
	}
	words := strings.Fields(out)
	if len(words) != 2*len(files) {
		return fmt.Errorf("placing files: the host reported %d of %d", len(words)/2, len(files))
	}
	for i, f := range files {
		entry := m.Record.File(f.Path)
		entry.Kind, entry.Source, entry.SHA256, entry.Stamp, entry.Keys, entry.Secret = f.Kind, f.Source, words[2*i], words[2*i+1], f.Keys, f.Secret
	}
	return nil
}

// Prune removes files from the host and from its record, and puts back any that they replaced.
func (m *Machine) Prune(ctx context.Context, paths []string) error {
	err := m.doEach(ctx, "removing files", plain("remove_files"), paths)
	if err == nil {
		m.Record.Files = slices.DeleteFunc(m.Record.Files, func(f record.File) bool { return slices.Contains(paths, f.Path) })
	}
	return err
}

// ClaimDirectories notes those that an uninstall wipes: the engine's own, and the shared ones that are not there yet.
func (m *Machine) ClaimDirectories(ctx context.Context, own, shared []string) error {
	absent, err := m.ask(ctx, "looking for the engine's directories", plain("absent", shared...))
	m.Record.Directories = union(m.Record.Directories, own, lines(absent))
	return err
}

// InstallPackages installs placed package files by a method, "apt" or "rpm".
func (m *Machine) InstallPackages(ctx context.Context, method string, files []string) error {
	if len(files) == 0 {
		return nil
	}
	names, err := m.ask(ctx, "installing packages", plain("new_packages", files...))
	if err != nil {
		return err
	}
	m.Record.Method, m.Record.Packages = method, union(m.Record.Packages, strings.Fields(names))
	if err := m.Save(ctx); err != nil {
		return err
	}
	return m.do(ctx, "installing packages", job("install_"+method, files...))
}

// LoadImages gives placed image archives to the container runtime.
func (m *Machine) LoadImages(ctx context.Context, archives []string) error {
	return m.doEach(ctx, "loading images", job("load_images"), archives)
}

// PreloadImages gives staged image archives to the container runtime. Unless they are to be placed later, they are then deleted.
func (m *Machine) PreloadImages(ctx context.Context, archives []File, keep bool) error {
	names := collection.Map(archives, File.stagingName)
	if err := m.doEach(ctx, "loading images", job("preload_images"), names); err != nil || keep {
		return err
	}
	return m.doEach(ctx, "deleting image archives", plain("unstage"), names)
}

// ShareUploads keeps the cargoship CLI's list of uploaded files true, on a host that has one.
func (m *Machine) ShareUploads(ctx context.Context, placed []File) error {
	if !m.Record.Adopted {
		return nil
	}
	var args []string
	for _, f := range placed {
		if f.Kind == record.KindPackage {
			f.Kind = record.KindEngine
		}
		if f.Packaged {
			args = append(args, string(f.Kind), f.Path)
		}
	}
	return m.do(ctx, "updating the cargoship CLI's list of files", plain("share_uploads", args...))
}
