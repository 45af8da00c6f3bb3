//go:build linux

package main

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strings"
)

const helmHome = "/run/k3s/helm"

func (s *server) helm(ctx context.Context, c chart, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, s.program("helm"), append(args, "--namespace", cmp.Or(c.Spec.TargetNamespace, c.Metadata.Namespace))...)
	cmd.Env = []string{"HOME=" + helmHome, "KUBECONFIG=" + s.etc(string(s.product)+".yaml"), "SSL_CERT_FILE=" + s.tls("server-ca.crt")}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// installRelease does what the script of a chart's Job does, and returns its log.
func (s *server) installRelease(ctx context.Context, c chart) (string, error) {
	args, err := s.helmArguments(c)
	if err != nil {
		return fmt.Sprintln("Error:", err), err
	}
	var release struct{ Info struct{ Status string } }
	if out, err := s.helm(ctx, c, "status", c.Metadata.Name, "--output=json"); err == nil {
		_ = json.Unmarshal([]byte(out), &release) // a status that is not known leads to an install, which then says what is wrong
	}
	switch status := release.Info.Status; {
	case status == "deployed":
		return s.helm(ctx, c, append([]string{"upgrade"}, args...)...)
	case status == "":
	case c.policy() != "reinstall":
		return fmt.Sprintf("Release status is '%s' and failure policy is '%s'; waiting for operator intervention\n", status, c.policy()), errors.New(status)
	default:
		if out, err := s.helm(ctx, c, "uninstall", c.Metadata.Name); err != nil {
			return out, err
		}
	}
	return s.helm(ctx, c, append([]string{"install"}, args...)...)
}

func (s *server) helmArguments(c chart) ([]string, error) {
	// A pod reaches the API's port through its Service, and the host's own addresses only if it bootstraps.
	source := strings.Replace(c.Spec.Chart, "%{KUBERNETES_API}%", net.JoinHostPort(s.ip, "6443"), 1)
	if !c.Spec.Bootstrap && (strings.Contains(source, "//localhost:") || strings.Contains(source, "//127.")) {
		return nil, fmt.Errorf("get %s: connection refused", source)
	}
	tarball, err := base64.StdEncoding.DecodeString(c.Spec.ChartContent)
	if len(tarball) > 0 {
		source = helmHome + "/chart.tgz"
		err = write(source, string(tarball))
	}
	args := []string{c.Metadata.Name, source, fmt.Sprint("--create-namespace=", c.Spec.CreateNamespace)}
	for i, values := range []string{c.Spec.ValuesContent, c.config.ValuesContent} {
		file := fmt.Sprintf("%s/values-%d.yaml", helmHome, i)
		args, err = append(args, "--values", file), errors.Join(err, write(file, values))
	}
	for key, value := range c.Spec.Set {
		args = append(args, "--set-literal", fmt.Sprintf("%s=%v", key, value))
	}
	return args, err
}

// canalChart is, in base64, a chart with the one setting of Canal's that says where pod traffic goes.
func canalChart() string {
	var text strings.Builder
	encoded := base64.NewEncoder(base64.StdEncoding, &text)
	packed := gzip.NewWriter(encoded)
	archive := tar.NewWriter(packed)
	// Nothing fails that writes to memory.
	for _, file := range [][2]string{
		{"Chart.yaml", "{apiVersion: v2, name: rke2-canal, version: 1.0.0}"},
		{"values.yaml", `flannel: {iface: ""}`},
		{"templates/config.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: rke2-canal-config\ndata:\n  canal_iface: {{ quote .Values.flannel.iface }}\n"},
	} {
		_ = archive.WriteHeader(&tar.Header{Name: "rke2-canal/" + file[0], Mode: 0o644, Size: int64(len(file[1]))})
		_, _ = archive.Write([]byte(file[1]))
	}
	_ = errors.Join(archive.Close(), packed.Close(), encoded.Close())
	return text.String()
}
