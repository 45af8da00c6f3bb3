package lab

import (
	"os"
	"path/filepath"
	"testing"
)

// fakeMicromamba installs a program named thing in the prefix, which is its fifth argument.
const fakeMicromamba = `PATH=/usr/bin:/bin; mkdir -p "$5/bin"; printf conda >"$5/bin/thing"; chmod +x "$5/bin/thing"`

func script(body string) string { return "#!/bin/sh\n" + body + "\n" }

// onlyOnPath makes these shell scripts all that PATH holds.
func onlyOnPath(t *testing.T, programs map[string]string) {
	dir := t.TempDir()
	for name, body := range programs {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(script(body)), 0o755))
	}
	t.Setenv("PATH", dir)
}

// servedRelease is a release whose every program holds "download".
func servedRelease(t *testing.T, programs ...string) release {
	files := map[string]string{"sum": sha("download")}
	for _, program := range programs {
		files[program] = "download"
	}
	base := serve(t, files)
	r := release{pkg: "thing", version: "1.2.3"}
	for _, program := range programs {
		r.downloads = append(r.downloads, download{url: base + program, checksums: base + "sum"})
	}
	return r
}

func servedTool(t *testing.T) tool { return tool{servedRelease(t, "thing"), "--version", `^1\.2\.3\s`} }

func TestAToolComesFromPathThenMicromambaThenItsDownload(t *testing.T) {
	for name, c := range map[string]struct {
		path map[string]string
		want string
	}{
		"suitable copy":                {map[string]string{"thing": "echo 1.2.3", "micromamba": fakeMicromamba}, script("echo 1.2.3")},
		"other version and micromamba": {map[string]string{"thing": "echo 1.2.30", "micromamba": fakeMicromamba}, "conda"},
		"other version":                {map[string]string{"thing": "echo 1.2.30"}, "download"},
		"nothing":                      {nil, "download"},
	} {
		t.Run(name, func(t *testing.T) {
			emptyCache(t)
			onlyOnPath(t, c.path)
			path, err := servedTool(t).find(t.Context(), "thing")
			must(t, err)
			wantProgram(t, path, c.want)
		})
	}
}

func TestAFailingMicromambaIsAnErrorThoughTheDownloadWouldWork(t *testing.T) {
	emptyCache(t)
	onlyOnPath(t, map[string]string{"micromamba": "echo no such package >&2; exit 1"})
	_, err := servedTool(t).find(t.Context(), "thing")
	wantError(t, err, "micromamba create", "no such package")
}

func TestWhatMicromambaInstalledOutlivesIt(t *testing.T) {
	emptyCache(t)
	for _, programs := range []map[string]string{{"micromamba": fakeMicromamba}, nil} {
		onlyOnPath(t, programs)
		path, err := servedTool(t).find(t.Context(), "thing")
		must(t, err)
		wantProgram(t, path, "conda")
	}
}

func TestAReleaseWithoutChecksumsComesFromDebian(t *testing.T) {
	emptyCache(t)
	installed := filepath.Join(t.TempDir(), "bin/thing")
	must(t, os.Mkdir(filepath.Dir(installed), 0o755))
	onlyOnPath(t, map[string]string{
		"env":     `shift; exec "$@"`,
		"apt-get": `for last; do :; done; printf %s "$last" >'` + installed + `'; /bin/chmod +x '` + installed + `'`,
	})
	path, err := tool{release: release{pkg: "its-package", version: "1", debian: installed}}.find(t.Context(), "thing")
	if Supported() != nil {
		wantError(t, err, "needs root", "Put its-package 1 or micromamba on PATH")
		return
	}
	must(t, err)
	wantProgram(t, path, "its-package")
}

func TestKubernetesComesFromPathOnlyIfEveryProgramSuits(t *testing.T) {
	const kubeadm = "echo v1.2.3"
	for scheduler, want := range map[string]string{"v1.2.3": script(kubeadm), "v1.2.3+k3s1": "download"} {
		emptyCache(t)
		const server = "echo Kubernetes v1.2.3"
		onlyOnPath(t, map[string]string{
			"kubeadm": kubeadm, "kubectl": "echo Client Version: v1.2.3; echo Kustomize Version: v5.6.0",
			"kubelet": server, "kube-apiserver": server, "kube-controller-manager": server, "kube-proxy": server,
			"kube-scheduler": "echo Kubernetes " + scheduler,
		})
		prefix, err := kubernetesPrefix(t.Context(), servedRelease(t, kubernetesPrograms()...))
		must(t, err)
		wantProgram(t, filepath.Join(prefix, "bin/kubeadm"), want)
	}
}
