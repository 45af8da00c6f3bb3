package receipt

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/record"
)

const (
	// removed stands where text could not be shown to be safe.
	removed = "<removed>"
	// version has at most three numbers, so that no address passes for one.
	version = `v?\d{1,4}(?:\.\d{1,4}){0,2}(?:[-+](?:k3s|rke2r|rc|alpha|beta|dev)\.?\d{0,3})*`
	arch    = `(?:amd64|arm64|arm|386|x86_64|aarch64|ppc64le|s390x|riscv64|multi)`
	engine  = `(?:k3s|rke2)`
)

// The values that a redacted receipt may hold.
var (
	versionShape  = whole(version + `|dev`)
	codeShape     = whole(`[a-z_]{1,24}`)
	durationShape = whole(`(?:\d+h)?(?:\d+m)?\d+(?:\.\d+)?[mµn]?s`)
	hashShape     = whole(`(?:sha256:)?[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{7,12}`)
	archShape     = whole(arch + `(?:,` + arch + `)*`)
	platformShape = whole(`(?:linux|darwin|windows|freebsd|openbsd)/` + arch)
	engineShape   = whole(`(?i:` + engine + `|upstream|kubeadm|kubernetes)(?: ` + version + `)?`)
	osShape       = whole(`(?i:almalinux|alpine|amzn|arch|centos|debian|fedora|flatcar|linux|ol|` +
		`opensuse(?:-leap|-microos|-tumbleweed)?|raspbian|rhel|rocky|sles|sle-micro|ubuntu)`)

	publicFile = whole(`/etc/rancher/` + engine + `/(?:config|registries|audit|pss)\.yaml` +
		`|/etc/kubernetes/kubeadm-config\.yaml|/var/lib/kubelet/config\.yaml|/etc/containerd/config\.toml|/etc/crictl\.yaml|/etc/hosts` +
		`|/var/lib/cargoship/environment` +
		`|/usr(?:/local)?/bin/(?:` + engine + `(?:-killall\.sh|-uninstall\.sh)?|kubeadm|kubelet|kubectl|crictl|containerd|ctr|runc)` +
		`|(?:/etc|/usr/lib|/usr/local/lib)/systemd/system/(?:` + engine + `(?:-server|-agent)?|kubelet|containerd)\.service`)
	// What lies in these may be named after a registry, an image, a chart or a manifest.
	publicDirectory = whole(`/etc(?:/cargoship(?:/tls)?|/containerd(?:/certs\.d)?|/kubernetes|/cni|/systemd/system|/rancher/` + engine + `)?` +
		`|/var/lib/cargoship(?:/manifests|/images)?|/var/lib/rancher/` + engine + `(?:/server/manifests|/agent/images)?` +
		`|/usr(?:/local)?(?:/bin)?|/opt/cni/bin`)
)

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

func shaped[T ~string](shape *regexp.Regexp, text T) T {
	if text == "" || shape.MatchString(string(text)) {
		return text
	}
	return removed
}

func oneOf[T ~string](value T, allowed ...T) T {
	if value == "" || slices.Contains(allowed, value) {
		return value
	}
	return removed
}

// publicReason keeps the fixed values of the format.
func publicReason(reason string) string {
	return string(oneOf(record.Reason(reason), record.Missing, record.OutOfSync, record.WrongMode, record.Stale, "unreadable", "kept, unmanaged",
		stepFailed, stepStopped, stepNotStarted))
}

// publicPath keeps as much of a path on a host as is the same everywhere.
func publicPath(file string) string {
	if file == "" || publicFile.MatchString(file) {
		return file
	}
	for dir := path.Dir(file); strings.HasPrefix(dir, "/") && dir != "/"; dir = path.Dir(dir) {
		if publicDirectory.MatchString(dir) {
			return dir + "/" + removed
		}
	}
	return removed
}
