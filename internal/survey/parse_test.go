package survey

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/record"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func framed(t *testing.T, text string) sections {
	t.Helper()
	s, err := split([]byte(text+"\n@ end\n"), "@")
	must(t, err)
	return s
}

func TestAHostIsReadPastItsLoginBanner(t *testing.T) {
	h, err := parseHost(framed(t, `Welcome
@ machine
hostname=c1
time=1100
arch=aarch64
@ content /etc/os-release
ID="debian"
@ addresses
2: cni0 inet 127.0.2.1/24 scope global
3: eth0 inet 127.0.1.1/24 scope global
@ version
Kubernetes v1.33.4
@ services
Id=kubelet.service
ActiveState=active
UnitFileState=disabled

Id=containerd.service
UnitFileState=enabled
@ api
ok`), time.Unix(1000, 0), time.Unix(1010, 0))
	must(t, err)
	h.Disks = parseDisks(framed(t, `
@ disks
Filesystem 1024-blocks Used Available Capacity Mounted on
/dev/a 9 1 8 1% /
/dev/b 9 1 2 1% /var
@ noexec
/dev/b /var ext4 rw,noexec 0 0`))
	disk, _ := h.DiskOf("/var/lib")
	root, _ := h.DiskOf("/various")
	got := fmt.Sprintln(h.Hostname, h.OS, h.Arch, h.Skew, h.Addresses[1].IP, disk, root, h.Engine.Version, h.Engine.Services, h.Engine.APIReady)
	if got != "c1 debian arm64 1m30s 127.0.1.1 {/var 2048 true} {/ 8192 false} v1.33.4 [{kubelet false true false} {containerd true false false}] true\n" {
		t.Error(got)
	}
}

func TestAnIncompleteProbeIsAnError(t *testing.T) {
	if _, err := split([]byte("\n@ machine\n"), "@"); err == nil {
		t.Error("output with no end was accepted")
	}
	if _, err := parseHost(framed(t, ""), time.Time{}, time.Time{}); err == nil {
		t.Error("a host with no name was accepted")
	}
}

func TestEtcdIsReadWhenTheAPIIsDown(t *testing.T) {
	for answered, want := range map[string]string{"https://b\nhttps://[::1]:2380": "true true false", "": "false false false"} {
		c := parseCluster(framed(t, `
@ members
{"members":[{"ID":"18446744073709551615","name":"c1","peerURLs":["https://[::1]:2380"]},
{"ID":11,"name":"c2-0a1b2c3d","peerURLs":["https://b"]},{"ID":12,"peerURLs":["https://c"],"isLearner":true}]}
@ peers
`+answered))
		m := c.Members
		if c.Nodes != nil || len(m) != 3 || fmt.Sprint(m[0].Healthy, m[1].Healthy, m[2].Healthy) != want || !m[2].Learner {
			t.Fatalf("%+v", c)
		}
		if !m[0].Is("", "::1") || !m[1].Is("c2", "") || m[0].Is("c", "") || m[2].Is("", "") {
			t.Errorf("members match the wrong nodes: %+v", m)
		}
	}
}

func TestTheProbeReadsOnlyConfigurationAndTrustsAStamp(t *testing.T) {
	dir := t.TempDir()
	config, stamped, changed := filepath.Join(dir, "a config"), filepath.Join(dir, "stamped"), filepath.Join(dir, "changed")
	for _, path := range []string{config, stamped, changed} {
		must(t, os.WriteFile(path, []byte("body"), 0o600))
	}
	stamp, err := exec.Command("stat", "-c", "%s:%Y:%Z:%i", stamped).Output()
	must(t, err)
	r := &record.Record{Format: record.Format, Files: []record.File{
		{Kind: record.KindConfig, Path: config},
		{Kind: record.KindEngine, Path: stamped, SHA256: "recorded", Stamp: strings.TrimSpace(string(stamp))},
		{Kind: record.KindEngine, Path: changed, SHA256: "recorded", Stamp: "4:0:0:0"},
		{Kind: record.KindEngine, Path: filepath.Join(dir, "missing")},
	}}
	data, err := r.Marshal()
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "record"), data, 0o600))
	out, err := exec.Command("sh", "-c", Library+"\nmark=@ record=$1/record; probe_files; send_files", "sh", dir).Output()
	must(t, err)
	files, sum := parseFiles(framed(t, string(out)), r), digest.Sum("body")
	if len(files) != 3 || string(files[config].Content) != "body" || files[config].Mode != 0o600 ||
		files[stamped].SHA256 != "recorded" || files[changed].SHA256 != sum || files[changed].Content != nil {
		t.Errorf("%+v", files)
	}
	if text := fmt.Sprint(FingerprintOf(&Host{Files: files}, nil)); strings.Contains(text, sum[:8]) || strings.Contains(text, "body") {
		t.Errorf("the fingerprint tells of content: %s", text)
	}
}

func TestFilesReadTogetherKeepTheirOwnBytes(t *testing.T) {
	for name, bodies := range map[string][]string{"text": {"a\n\n", "", "\n\nb", "* \xff."}, "with a NUL": {"a\x00b", "c"}} {
		args := []string{"-c", Library + "\nmark=@ record=; probe_files \"$@\"; send_files", "sh"}
		for i, body := range bodies {
			args = append(args, filepath.Join(t.TempDir(), fmt.Sprint("file *", i)))
			must(t, os.WriteFile(args[len(args)-1], []byte(body), 0o600))
		}
		cmd := exec.Command("sh", args...)
		cmd.Env = append(os.Environ(), "LC_ALL=C")
		out, err := cmd.Output()
		must(t, err)
		s := framed(t, string(out))
		for i, body := range bodies {
			if f := parseFiles(s, nil)[args[3+i]]; f.Content == nil || string(f.Content) != body || f.SHA256 != digest.Sum(body) {
				t.Errorf("%s: got %+v, want %q", name, f, body)
			}
		}
	}
}

func TestFilesThatCannotBeToldApartAreRefused(t *testing.T) {
	for _, joined := range []string{"", "id\na", "id\nid\nid\nb"} {
		if _, err := split([]byte("\n@ joined\n/a\n/b\n\n"+joined+"\n@ end\n"), "@"); err == nil || !strings.Contains(err.Error(), "/a, /b") {
			t.Errorf("%q: got %v", joined, err)
		}
	}
}

func TestTheProbeReadsTheHostsClock(t *testing.T) {
	before := time.Now()
	out, err := exec.Command("sh", "-c", Library+"\nmark=@ record=; probe_files; probe_machine").Output()
	must(t, err)
	for _, ahead := range []time.Duration{0, time.Hour} {
		h, err := parseHost(framed(t, string(out)), before.Add(-ahead), time.Now().Add(-ahead))
		if must(t, err); h.Skew.Round(time.Hour) != ahead {
			t.Errorf("a clock that is %s ahead has a skew of %s", ahead, h.Skew)
		}
	}
}

func TestTheNodeListLosesOnlyWhatIsNeverRead(t *testing.T) {
	const list = `{"items": [{
		"metadata": {"name": "w1", "annotations": {"images": " [ a"}, "managedFields": [{"manager": "unread]", "fieldsV1": {"f:a": {}}}]},
		"spec": {"taints": [{"key": "k", "effect": "NoSchedule"}]},
		"status": {"images": [{"names": ["unread"]}], "conditions": [{"type": "Ready", "status": "True"}]}
	}, {"metadata": {"name": "w2"}, "status": {"images": []}}]}`
	var pretty bytes.Buffer
	must(t, json.Indent(&pretty, []byte(list), "", "  "))
	listNodes := func(answer string) ([]byte, error) {
		return exec.Command("sh", "-c", Library+"\nanswer=$1; kube() { printf %s \"$answer\"; }; list_nodes", "sh", answer).Output()
	}
	out, err := listNodes(pretty.String())
	must(t, err)
	got, err := ParseNodes(out)
	must(t, err)
	if want, _ := ParseNodes([]byte(list)); len(got) != 2 || !reflect.DeepEqual(got, want) || bytes.Contains(out, []byte("unread")) {
		t.Errorf("got %s", out)
	}
	if _, err := listNodes(""); err == nil {
		t.Error("no answer passed for a list")
	}
}
