// Command routes is the lab's network plugin. It gives its node's pods a bridge on
// the Node's ranges, and keeps a route to the ranges of every other Node.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

const (
	account  = "/var/run/secrets/kubernetes.io/serviceaccount/"
	conflist = "/etc/cni/net.d/10-routes.conflist"
)

const config = `{"cniVersion": "1.0.0", "name": "routes", "plugins": [{
  "type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "dataDir": "/run/cni-ipam", "ranges": [%s]}
}]}
`

type node struct {
	Metadata struct{ Name string }
	Spec     struct{ PodCIDRs []netip.Prefix }
	Status   struct {
		Addresses []struct{ Type, Address string }
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	for ctx.Err() == nil {
		if err := follow(ctx, os.Getenv("NODE_NAME")); err != nil {
			log.Print(err)
		}
		time.Sleep(time.Second)
	}
}

// follow watches the Nodes, beginning with those that exist.
func follow(ctx context.Context, self string) error {
	token, errToken := os.ReadFile(account + "token")
	ca, errCA := os.ReadFile(account + "ca.crt")
	server := net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+server+"/api/v1/nodes?watch=1&timeoutSeconds=60", nil)
	if err := errors.Join(errToken, errCA, err); err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+string(token))
	request.Close = true
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	// The Service's address leads nowhere until kube-proxy has started.
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DialContext: (&net.Dialer{Timeout: time.Second}).DialContext}
	response, err := (&http.Client{Transport: transport, Timeout: 70 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	for events := json.NewDecoder(response.Body); events.More(); {
		var event struct {
			Type   string
			Object json.RawMessage
		}
		var n node
		if err := events.Decode(&event); err != nil {
			return err
		}
		if err := json.Unmarshal(event.Object, &n); err != nil {
			return err
		}
		if n.Metadata.Name == self {
			err = configure(n)
		} else {
			err = route(ctx, n, event.Type == "DELETED")
		}
		if err != nil {
			log.Print(err)
		}
	}
	return nil
}

func configure(n node) error {
	var ranges []string
	for _, pods := range n.Spec.PodCIDRs {
		ranges = append(ranges, fmt.Sprintf(`[{"subnet": %q}]`, pods))
	}
	text := fmt.Sprintf(config, strings.Join(ranges, ", "))
	if written, _ := os.ReadFile(conflist); len(ranges) == 0 || string(written) == text {
		return nil
	}
	return errors.Join(os.WriteFile(conflist+".new", []byte(text), 0o644), os.Rename(conflist+".new", conflist))
}

func route(ctx context.Context, n node, gone bool) error {
	verb := "replace"
	if gone {
		verb = "delete"
	}
	for _, pods := range n.Spec.PodCIDRs {
		for _, a := range n.Status.Addresses {
			via, _ := netip.ParseAddr(a.Address)
			if a.Type != "InternalIP" || via.Is4() != pods.Addr().Is4() {
				continue
			}
			if out, err := exec.CommandContext(ctx, "ip", "route", verb, pods.String(), "via", via.String()).CombinedOutput(); err != nil {
				return fmt.Errorf("routing %s: %w: %s", pods, err, out)
			}
		}
	}
	return nil
}
