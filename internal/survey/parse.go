package survey

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/record"
)

// parseHost reads the output of a probe that ran between before and after.
func parseHost(s sections, before, after time.Time) (*Host, error) {
	machine, release := pairs(s["machine"]), pairs(slices.Concat(s.file("/usr/lib/os-release"), s.file("/etc/os-release")))
	clock, err := strconv.ParseInt(machine["time"], 10, 64)
	if err != nil || machine["hostname"] == "" || machine["arch"] == "" {
		return nil, errors.New("the host did not report its name, architecture and time; it must be Linux, with sh and coreutils")
	}
	h := &Host{
		Hostname: machine["hostname"], Arch: goArch(machine["arch"]),
		OS: release["ID"], OSLike: release["ID_LIKE"], OSVersion: release["VERSION_ID"],
		Systemd: machine["systemd"] != "", DefaultInterface: machine["route"],
		Skew: max(0, time.Unix(clock, 0).Sub(after)) + min(0, time.Unix(clock+1, 0).Sub(before)),
	}
	for _, f := range facts {
		f.read(h, s)
	}
	if data, ok := s["record"]; ok {
		if h.Record, err = record.Parse(data); err != nil {
			return nil, err
		}
	}
	h.Files = parseFiles(s, h.Record)
	h.Engine = parseEngine(s, h.Record)
	h.Reports = parseReports(s)
	return h, nil
}

func goArch(machine string) string {
	return cmp.Or(map[string]string{"x86_64": "amd64", "aarch64": "arm64", "armv7l": "arm"}[machine], machine)
}

func parseFiles(s sections, r *record.Record) map[string]File {
	files := map[string]File{}
	for line := range strings.Lines(string(s["stat"])) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		if len(fields) != 3 {
			continue
		}
		stamp, path := fields[0], fields[2]
		numbers := append(strings.Split(stamp, ":"), "")
		// A number that does not parse stays 0, which then shows as a difference.
		size, _ := strconv.ParseInt(numbers[0], 10, 64)
		modTime, _ := strconv.ParseInt(numbers[1], 10, 64)
		mode, _ := strconv.ParseUint(fields[1], 8, 32)
		f := File{Size: size, ModTime: modTime, Mode: fs.FileMode(mode)}
		known := r.File(path)
		if _, rewritten := s["rewritten "+path]; rewritten && known != nil {
			f.SHA256 = known.SHA256
		} else if content, ok := s["content "+path]; ok {
			f.Content, f.SHA256 = append([]byte{}, content...), digest.Sum(content)
		} else if sum := s.rows("sha256 " + path); len(sum) > 0 {
			f.SHA256 = sum[0][0]
		} else if known != nil && known.Stamp == stamp {
			f.SHA256 = known.SHA256
		}
		files[path] = f
	}
	return files
}

// file is the content of one that the probe brought, and nil if the host has none.
func (s sections) file(path string) []byte { return s["content "+path] }

// separate gives a section to each of the small files. They come as a list of
// paths, a blank line, and their contents with the same line before each.
func (s sections) separate() error {
	list, joined, found := bytes.Cut(s["joined"], []byte("\n\n"))
	if !found {
		return nil
	}
	paths, line := strings.Split(string(list), "\n"), joined[:bytes.IndexByte(joined, '\n')+1]
	contents := bytes.Split(joined, line)
	if len(line) == 0 || len(contents) != len(paths)+1 {
		return fmt.Errorf("these files could not be told apart, as when one holds the ID of the host's boot: %s", strings.Join(paths, ", "))
	}
	for i, path := range paths {
		s["content "+path] = contents[i+1]
	}
	return nil
}

func parseEngine(s sections, r *record.Record) Engine {
	p := pairs(s["engine"])
	e := Engine{
		Distro: p["distro"], DataDir: p["dataDir"], Datastore: Datastore(p["datastore"]),
		Controller: p["controller"] != "", Joined: p["joined"] != "",
		Binary: p["binary"], ConfigFile: p["configFile"], UnitFiles: strings.Fields(p["unitFiles"]),
		Lacking: strings.Fields(p["lacking"]), Stored: s["stored"], Networks: strings.Fields(string(s["networks"])),
		APIReady:    string(bytes.TrimSpace(s["api"])) == "ok",
		EtcdHealthy: bytes.Contains(s["etcd"], []byte(`"health":"true"`)),
	}
	words := strings.Fields(string(s["version"]))
	if p["binaryRecorded"] != "" && r != nil {
		words = []string{r.EngineVersion}
	} else if r != nil && r.State == record.Joined {
		words = append(words, r.EngineVersion)
	}
	for _, word := range words {
		if v, err := cluster.ParseVersion(word); err == nil {
			e.Version = v
			break
		}
	}
	for block := range bytes.SplitSeq(s["services"], []byte("\n\n")) {
		if unit := pairs(block); unit["Id"] != "" {
			e.Services = append(e.Services, Service{
				Name:    strings.TrimSuffix(unit["Id"], ".service"),
				Enabled: unit["UnitFileState"] == "enabled", Active: unit["ActiveState"] == "active",
				Starting: unit["ActiveState"] == "activating",
			})
		}
	}
	e.readCertificates(s)
	return e
}
