package kubeadm

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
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
	if !n.ClusterAdopted() {
		return n.Spec.Endpoint()
	}
	endpoint := field[string](originalsOf(n.AsController()).cluster, "controlPlaneEndpoint")
	if _, _, err := net.SplitHostPort(endpoint); err == nil {
		return "https://" + endpoint
	} else if endpoint != "" {
		return apiURL(endpoint)
	}
	return ""
}

// kubeletServer is where a kubelet depends on no other controller. It is empty
// where there is no choice. An adopted API server may listen anywhere.
func kubeletServer(n distro.Node) string {
	if n.Host.Role.IsController() && !n.Facts.Adopted() {
		return apiURL(n.Address)
	}
	return balancedURL(n)
}

// OwnServer implements distro.Distro.
func (Distro) OwnServer(n distro.Node) distro.OwnServer {
	line, balanced := serverLine.FindSubmatch(n.Facts.Files[kubeletKubeconfig].Content), balancedURL(n)
	if line == nil || balanced == "" {
		return distro.OwnServer{}
	}
	server := strings.Trim(string(line[1]), `"'`)
	if strings.EqualFold(server, balanced) || server == kubeletServer(n) {
		return distro.OwnServer{}
	}
	at, _ := netip.ParseAddrPort(strings.TrimPrefix(server, "https://"))
	return distro.OwnServer{
		File: kubeletKubeconfig, Address: at.Addr(),
		Leaving: slices.ContainsFunc(n.Leaving, func(address string) bool { return server == apiURL(address) }),
	}
}
