package lab

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
)

// kubernetesPrograms lists what a package takes from a release of Kubernetes.
func kubernetesPrograms() []string {
	return []string{"kubeadm", "kubelet", "kubectl", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"}
}

func kubernetesTool(r release, program string) tool {
	t := tool{r, "--version", `(?m)(^|: |^Kubernetes )v` + regexp.QuoteMeta(r.version) + `$`}
	switch program {
	case "kubeadm":
		t.versionArgs = "version --output=short"
	case "kubectl":
		t.versionArgs = "version --client"
	}
	return t
}

// kubernetesPrefix returns a prefix whose bin directory holds kubernetesPrograms.
// They come from PATH only if all of them can, so that a package never mixes builds.
func kubernetesPrefix(ctx context.Context, r release) (string, error) {
	var paths []string
	for _, program := range kubernetesPrograms() {
		path, ok := kubernetesTool(r, program).onPath(ctx, program)
		if !ok {
			return r.fetch(ctx)
		}
		paths = append(paths, path)
	}
	// Copies, because the files on PATH may be upgraded while this entry still stands for the version.
	return cached(ctx, r.name(), paths, func(dir string) error {
		bin := filepath.Join(dir, "bin")
		if err := os.Mkdir(bin, 0o755); err != nil {
			return err
		}
		for i, program := range kubernetesPrograms() {
			content, err := os.ReadFile(paths[i])
			if err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(bin, program), content, 0o755); err != nil {
				return err
			}
		}
		return nil
	})
}
