package kubeadm

import (
	"net"
	"regexp"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
)

// kubeletKubeconfig keeps for good the server that its node joined through.
const kubeletKubeconfig = etc + "/kubelet.conf"

var serverLine = regexp.MustCompile(`(?m)^ *server: (\S+)`)

func apiURL(address string) string { return "https://" + net.JoinHostPort(address, cluster.APIPort) }

// balancedURL reaches whichever controllers are up. It is empty for a cluster
// that has only its one controller's address.
func balancedURL(n distro.Node) string {
	if n.Spec.LoadBalancer == "" {
		return ""
	}
	if !n.Inherited() {
		return n.Spec.Endpoint()
	}
	endpoint, _ := heritageOf(n.AsController()).cluster["controlPlaneEndpoint"].(string)
	if _, _, err := net.SplitHostPort(endpoint); err == nil {
		return "https://" + endpoint
	} else if endpoint != "" {
		return apiURL(endpoint)
	}
	return ""
}

// kubeletServer is where a kubelet depends on no other controller. It is empty where there is no choice.
func kubeletServer(n distro.Node) string {
	if n.Host.Role.IsController() {
		return apiURL(n.Address)
	}
	return balancedURL(n)
}

// kubeletStrays reports whether a kubelet that we joined talks to some other
// server. An adopted one may have a proxy of its own.
func kubeletStrays(n distro.Node) bool {
	line, balanced := serverLine.FindSubmatch(n.Facts.Files[kubeletKubeconfig].Content), balancedURL(n)
	if line == nil || balanced == "" || n.Facts.Adopted() {
		return false
	}
	server := strings.Trim(string(line[1]), `"'`)
	return !strings.EqualFold(server, balanced) && server != kubeletServer(n)
}
