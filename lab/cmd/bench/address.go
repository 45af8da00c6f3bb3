//go:build linux

package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"terraform-provider-cargoship/lab"
)

// measureAddress cuts the power of the controller that holds virtual_ip, three times over.
func measureAddress(b *bench) error {
	pkg, err := lab.Package(b.ctx, lab.Lean, "old")
	if err != nil {
		return err
	}
	w, err := b.workspace("address", pkg, b.lab.Hosts)
	if err != nil {
		return err
	}
	say("creating a kubeadm cluster")
	create := w.apply()
	create.Env = append(create.Env, "TF_VAR_virtual_ip="+b.lab.FreeAddress())
	if err := finish(create); err != nil {
		return err
	}
	ca, err := b.lab.Exec(b.ctx, "c1", nil, "cat", "/etc/kubernetes/pki/ca.crt")
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(ca))
	client := &http.Client{Timeout: time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	var gaps []float64
	for range 3 {
		gap, err := b.failOver(client)
		if err != nil {
			return err
		}
		gaps = append(gaps, gap)
	}
	b.add("API back at virtual_ip after its holder loses power", slices.Max(gaps), target{must: 10, aim: 5, unit: "%.1f s"}, "the longest of %.1f", gaps)
	return nil
}

func (b *bench) failOver(client *http.Client) (float64, error) {
	for name, h := range b.lab.Hosts {
		if held, err := b.lab.Exec(b.ctx, name, nil, "ip", "-o", "address", "show", "to", b.lab.FreeAddress()); err != nil || held == "" {
			continue
		}
		gap, err := timed(func() error { return errors.Join(b.lab.Stop(b.ctx, name), b.awaitAPI(client, b.lab.FreeAddress())) })
		err = errors.Join(err, b.lab.Start(b.ctx, name), b.awaitAPI(client, h.Address))
		time.Sleep(10 * time.Second) // until it stands by again
		return gap, err
	}
	return 0, errors.New("no controller holds the address")
}

func (b *bench) awaitAPI(client *http.Client, address string) error {
	ctx, cancel := context.WithTimeout(b.ctx, 2*time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address+":6443/readyz", nil)
	for ; err == nil && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if response, err := client.Do(request); err == nil {
			if _ = response.Body.Close(); response.StatusCode == http.StatusOK {
				return nil
			}
		}
	}
	return fmt.Errorf("the API is not ready at %s: %w", address, errors.Join(err, ctx.Err()))
}
