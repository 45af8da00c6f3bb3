//go:build linux

package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"
)

const (
	secretsPath  = "/api/v1/namespaces/kube-system/secrets"
	unownedLabel = "standin/unowned"
)

// enrolment asks for a kubelet certificate.
type enrolment struct {
	Name, Password string
	PublicKey      []byte
}

func (s *server) listen(context.Context) error {
	mux := http.NewServeMux()
	mux.HandleFunc("/ping", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "pong") })
	mux.HandleFunc("/cacerts", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, content(s.tls("server-ca.crt"))) })
	mux.Handle(s.route("client-kubelet.crt"), endpoint(s, true, s.enrol))
	mux.Handle(s.route("apiservers"), endpoint(s, true, s.serverAddresses))
	mux.Handle(s.route("config"), endpoint(s, true, func(context.Context, struct{}) ([2][]string, error) {
		return [2][]string{s.ranges("cluster-cidr"), s.ranges("service-cidr")}, nil
	}))
	mux.Handle("/static/", http.StripPrefix("/static/", http.FileServer(http.Dir(s.data("server/static")))))
	mux.Handle(s.route("server-bootstrap"), endpoint(s, false, func(context.Context, struct{}) (clusterSecrets, error) {
		if s.sqlite {
			return clusterSecrets{}, errors.New("etcd disabled: this server uses SQLite")
		}
		return s.secrets(), nil
	}))
	if s.sqlite {
		mux.Handle("/db/", http.NotFoundHandler())
	} else {
		mux.Handle("/db/info", endpoint(s, false, s.info))
		mux.Handle("/db/snapshot", endpoint(s, false, s.saveSnapshot))
		mux.Handle(s.route("members"), endpoint(s, false, s.admit))
	}
	if s.product == k3s {
		proxy, err := s.apiProxy()
		if err != nil {
			return err
		}
		mux.Handle("/", proxy)
	}
	web := &http.Server{
		Addr: net.JoinHostPort(s.get("bind-address"), s.supervisorPort()), Handler: mux, ErrorLog: log.New(io.Discard, "", 0),
		TLSConfig: &tls.Config{ClientAuth: tls.VerifyClientCertIfGiven, ClientCAs: pool(content(s.tls("client-ca.crt")))},
	}
	go func() {
		s.fail(web.ListenAndServeTLS(s.tls("serving-kube-apiserver.crt"), s.tls("serving-kube-apiserver.key")))
	}()
	return nil
}

// endpoint serves a JSON call to holders of the server token, and to agents if forAgents.
func endpoint[In, Out any](s *server, forAgents bool, call func(context.Context, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		host, _, _ := net.SplitHostPort(r.RemoteAddr)
		allowed := user == "server" && password == s.stored("token").password ||
			forAgents && user == "node" && (password == s.stored("agent-token").password || password == s.stored("token").password) ||
			r.URL.Path == "/db/info" && net.ParseIP(host).IsLoopback() ||
			forAgents && s.knowsAgent(r)
		if !allowed {
			http.Error(w, "not authorized", http.StatusUnauthorized)
			return
		}
		var in In
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil && !errors.Is(err, io.EOF) {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		out, err := call(r.Context(), in)
		if err == nil {
			w.Header().Set("Content-Type", "application/json")
			err = json.NewEncoder(w).Encode(out)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}
}

// apiProxy passes requests to the API server, vouching for the holders of client certificates.
func (s *server) apiProxy() (http.HandlerFunc, error) {
	target, err := url.Parse(s.apiURL())
	if err != nil {
		return nil, err
	}
	// The API server ignores the proxy's certificate unless a user is named with it.
	front, err := certClient(s.tls("server-ca.crt"), s.tls("client-auth-proxy"))
	proxy := &httputil.ReverseProxy{
		Transport: front.transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("X-Remote-User")
			r.Out.Header.Del("X-Remote-Group")
			if certs := r.In.TLS.PeerCertificates; len(certs) > 0 {
				r.Out.Header.Set("X-Remote-User", certs[0].Subject.CommonName)
				r.Out.Header["X-Remote-Group"] = certs[0].Subject.Organization
			}
		},
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.ready.Load() {
			http.Error(w, "apiserver not ready", http.StatusServiceUnavailable)
			return
		}
		proxy.ServeHTTP(w, r)
	}, err
}

func (s *server) info(ctx context.Context, _ struct{}) (object, error) {
	// Unlike the gateway, /db/info writes an ID as a bare number.
	type numbered struct {
		ID uint64
		member
	}
	members, err := s.members(ctx)
	var list []numbered
	for _, m := range members {
		list = append(list, numbered{m.ID, m})
	}
	return object{"members": list}, err
}

func (s *server) serverAddresses(ctx context.Context, _ struct{}) ([]string, error) {
	nodes, err := s.api.list(ctx, "/api/v1/nodes?labelSelector=node-role.kubernetes.io/control-plane")
	addresses := []string{s.ip}
	for _, n := range nodes {
		if a := n.Status.Addresses; len(a) > 0 && a[0].Address != s.ip {
			addresses = append(addresses, a[0].Address)
		}
	}
	return addresses, err
}

func (s *server) enrol(ctx context.Context, e enrolment) ([]byte, error) {
	name, hash := e.Name+".node-password."+string(s.product), digest(e.Password)
	var secret resource
	err := s.api.get(ctx, secretsPath+"/"+name, &secret)
	if hasStatus(err, http.StatusNotFound) {
		err = s.api.post(ctx, secretsPath, object{
			"metadata": object{"name": name, "labels": object{unownedLabel: "true"}}, "stringData": object{"hash": hash},
		}, &secret)
	}
	if err != nil {
		return nil, err
	}
	if string(secret.Data["hash"]) != hash {
		return nil, errors.New("node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry")
	}
	key, err := x509.ParsePKIXPublicKey(e.PublicKey)
	if err != nil {
		return nil, err
	}
	cert, err := s.sign(leaf{ca: "client-ca", user: "system:node:" + e.Name, group: "system:nodes"}, key)
	return []byte(cert), err
}

// adoptPasswords makes each Node own its password, for the garbage collector to delete some time after the Node.
func (s *server) adoptPasswords(ctx context.Context) error {
	secrets, err := s.api.list(ctx, secretsPath+"?labelSelector="+unownedLabel)
	errs := []error{err}
	for _, secret := range secrets {
		name, path := strings.TrimSuffix(secret.Metadata.Name, ".node-password."+string(s.product)), secretsPath+"/"+secret.Metadata.Name
		var n resource
		if err := s.api.get(ctx, nodesPath+name, &n); err == nil {
			errs = append(errs, s.api.patch(ctx, path, object{"metadata": object{
				"labels":          object{unownedLabel: nil},
				"ownerReferences": []object{{"apiVersion": "v1", "kind": "Node", "name": name, "uid": n.Metadata.UID}},
			}}))
		} else if hasStatus(err, http.StatusNotFound) && time.Since(secret.Metadata.CreationTimestamp) > 10*time.Minute {
			errs = append(errs, s.api.remove(ctx, path))
		}
	}
	return errors.Join(errs...)
}
