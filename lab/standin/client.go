//go:build linux

package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// object is a JSON document on its way out.
type object = map[string]any

// client speaks JSON to an API server, a supervisor or etcd's gateway, moving on when an address fails.
type client struct {
	transport      *http.Transport
	urls           atomic.Pointer[[]string]
	failures       atomic.Int64
	user, password string
	bearer         string
}

type statusError struct {
	code int
	body string
}

func (e statusError) Error() string {
	return fmt.Sprintf("%d %s: %s", e.code, http.StatusText(e.code), e.body)
}

func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[statusError](err)
	return ok && status.code == code
}

// unless drops an error that has that status.
func unless(code int, err error) error {
	if hasStatus(err, code) {
		return nil
	}
	return err
}

func pool(ca string) *x509.CertPool {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(ca))
	return roots
}

func newClient(ca string, certs []tls.Certificate, urls ...string) *client {
	c := &client{transport: &http.Transport{
		TLSClientConfig:     &tls.Config{RootCAs: pool(ca), Certificates: certs},
		DialContext:         (&net.Dialer{Timeout: 2 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     30 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 5 * time.Second, PingTimeout: 10 * time.Second},
	}}
	c.urls.Store(&urls)
	return c
}

// certClient authenticates with leaf.crt and leaf.key.
func certClient(caFile, leaf string, urls ...string) (*client, error) {
	pair, err := tls.LoadX509KeyPair(leaf+".crt", leaf+".key")
	return newClient(content(caFile), []tls.Certificate{pair}, urls...), err
}

func (c *client) open(ctx context.Context, method, path string, in any) (io.ReadCloser, error) {
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return nil, err
		}
	}
	urls, failures := *c.urls.Load(), c.failures.Load()
	req, err := http.NewRequestWithContext(ctx, method, urls[int(failures)%len(urls)]+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	switch {
	case strings.Contains(path, "fieldManager="):
		req.Header.Set("Content-Type", "application/apply-patch+yaml")
	case method == http.MethodPatch && strings.HasSuffix(path, "/status"):
		req.Header.Set("Content-Type", "application/strategic-merge-patch+json")
	case method == http.MethodPatch:
		req.Header.Set("Content-Type", "application/merge-patch+json")
	default:
		req.Header.Set("Content-Type", "application/json")
	}
	if c.user != "" {
		req.SetBasicAuth(c.user, c.password)
	} else if c.bearer != "" {
		req.Header.Set("Authorization", "Bearer "+c.bearer)
	}
	resp, err := c.transport.RoundTrip(req)
	if err != nil || resp.StatusCode >= http.StatusInternalServerError {
		c.failures.CompareAndSwap(failures, failures+1)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", req.URL, err)
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer resp.Body.Close()
		text, _ := io.ReadAll(io.LimitReader(resp.Body, 600))
		return nil, statusError{resp.StatusCode, strings.TrimSpace(string(text))}
	}
	return resp.Body, nil
}

// do decodes the answer into out, or copies it there if out points to a string.
func (c *client) do(ctx context.Context, method, path string, in, out any) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	body, err := c.open(ctx, method, path, in)
	if err != nil {
		return err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil || out == nil {
		return err
	}
	if text, ok := out.(*string); ok {
		*text = string(data)
		return nil
	}
	return json.Unmarshal(data, out)
}

func (c *client) get(ctx context.Context, path string, out any) error {
	return c.do(ctx, http.MethodGet, path, nil, out)
}

func (c *client) post(ctx context.Context, path string, in, out any) error {
	return c.do(ctx, http.MethodPost, path, in, out)
}

func (c *client) patch(ctx context.Context, path string, in object) error {
	return c.do(ctx, http.MethodPatch, path, in, nil)
}

func (c *client) apply(ctx context.Context, path string, in object) error {
	return c.patch(ctx, path+"?fieldManager=deploy&force=true", in)
}

func (c *client) remove(ctx context.Context, path string) error {
	return unless(http.StatusNotFound, c.do(ctx, http.MethodDelete, path, nil, nil))
}

// watch acts on the objects of a query until the watch ends. Each new watch starts with those that exist.
func (c *client) watch(ctx context.Context, query string, act func(resource) error) error {
	ctx, cancel := context.WithTimeout(ctx, 40*time.Second)
	defer cancel()
	body, err := c.open(ctx, http.MethodGet, query+"&watch=1&timeoutSeconds=30", nil)
	if err != nil {
		return err
	}
	defer body.Close()
	for events := json.NewDecoder(body); ; {
		var event struct {
			Type   string
			Object resource
		}
		if err := events.Decode(&event); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if event.Type == "ADDED" || event.Type == "MODIFIED" {
			if err := act(event.Object); err != nil {
				return err
			}
		}
	}
}

// resource holds the fields that are read from objects of any kind.
type resource struct {
	Metadata struct {
		Name, Namespace, UID, ResourceVersion string
		CreationTimestamp                     time.Time
		DeletionTimestamp                     *time.Time
		Annotations, Labels                   map[string]string
		Finalizers                            []string
		OwnerReferences                       []struct{ Kind, UID string }
	}
	Spec struct {
		Containers []struct{ Name, Image string }
		NodeName   string
		chartSpec
	}
	Data   map[string][]byte
	Status struct {
		Phase             string
		Addresses         []struct{ Address string }
		Conditions        []struct{ Type, Status, Reason string }
		ContainerStatuses []struct{ RestartCount int }
	}
}

func (c *client) list(ctx context.Context, path string) ([]resource, error) {
	var list struct{ Items []resource }
	err := c.get(ctx, path, &list)
	return list.Items, err
}

func (r resource) hasCondition(kind, reason string) bool {
	for _, c := range r.Status.Conditions {
		if c.Type == kind {
			return c.Reason == reason
		}
	}
	return false
}

func condition(kind, status, reason string) object {
	now := time.Now().UTC().Format(time.RFC3339)
	return object{"type": kind, "status": status, "reason": reason, "message": reason, "lastHeartbeatTime": now, "lastTransitionTime": now}
}
