package lab

import (
	"context"
	"embed"
	"os"
	"path/filepath"
	"strings"
)

const (
	labRegistry = "lab.local"
	// WebImage answers any HTTP request on port 8080 with its hostname. With the arguments "get URL" it prints
	// one answer, and with "poll URL" a line that begins "ok" or "failed" for each of five requests a second.
	WebImage    = labRegistry + "/web:1"
	routesImage = labRegistry + "/routes:1"
)

//go:embed distro/web/main.go distro/routes/main.go
var ownSources embed.FS

// ownProgram returns the path of a program of the lab's own, which needs only Go's library.
func ownProgram(ctx context.Context, name string) (string, error) {
	source, err := ownSources.ReadFile("distro/" + name + "/main.go")
	if err != nil {
		return "", err
	}
	dir, err := cached(ctx, name, []string{string(source)}, func(dir string) error {
		if err := writeTree(dir, map[string]string{"main.go": string(source)}); err != nil {
			return err
		}
		return goBuild(ctx, dir, "main.go", filepath.Join(dir, name))
	})
	return filepath.Join(dir, name), err
}

// addOnImages gives what a cluster needs for Services, DNS and a pod network, and a workload to try them with.
// Those that kubeadm asks for go by their program's name, and the others by their reference.
func addOnImages(ctx context.Context, p parts) (map[string]image, error) {
	root, err := hostImage(ctx)
	if err != nil {
		return nil, err
	}
	proxy, err := withLibraries(ctx, root, "/usr/sbin/xtables-nft-multi", "/usr/lib/x86_64-linux-gnu/xtables/*.so")
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"iptables", "iptables-save", "iptables-restore", "ip6tables", "ip6tables-save", "ip6tables-restore"} {
		proxy["usr/local/bin/"+name] = proxy["usr/sbin/xtables-nft-multi"]
	}
	proxy["usr/local/bin/kube-proxy"], proxy["etc/protocols"] = filepath.Join(p.kubernetes, "bin/kube-proxy"), filepath.Join(root, "etc/protocols")

	routes, err := withLibraries(ctx, root, "/usr/bin/ip")
	if err != nil {
		return nil, err
	}
	routes["usr/local/bin/ip"] = routes["usr/bin/ip"]
	if routes["routes"], err = ownProgram(ctx, "routes"); err != nil {
		return nil, err
	}
	web, err := ownProgram(ctx, "web")
	if err != nil {
		return nil, err
	}
	dns, err := withLibraries(ctx, root, "/usr/bin/true")
	if err != nil {
		return nil, err
	}
	dns["coredns"], err = Tool(ctx, "coredns")
	return map[string]image{
		"kube-proxy": {files: proxy},
		"coredns":    {files: dns, entrypoint: []string{"/coredns"}},
		routesImage:  {files: routes, entrypoint: []string{"/routes"}},
		WebImage:     {files: map[string]string{"web": web}, entrypoint: []string{"/web"}},
	}, err
}

// withLibraries lists, as an image's files, those of root that match the globs and the libraries that they load.
func withLibraries(ctx context.Context, root string, globs ...string) (map[string]string, error) {
	const script = `for file in $*; do echo "$file" && ldd "$file"; done | grep -o '/[^ ]*' | sort -u | while read -r file; do
		echo "$file $(readlink -f "$file")"
	done`
	out, err := output(command(ctx, "chroot", append([]string{root, "sh", "-c", script, "sh"}, globs...)...), "listing libraries")
	files := map[string]string{}
	for line := range strings.Lines(out) {
		name, source, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[strings.TrimPrefix(name, "/")] = filepath.Join(root, source)
	}
	return files, err
}

func goBuild(ctx context.Context, dir, pkg, out string) error {
	cmd := command(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out, pkg)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	_, err := output(cmd, "building "+filepath.Base(out))
	return err
}
