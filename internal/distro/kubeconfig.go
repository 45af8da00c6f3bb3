package distro

import (
	"encoding/base64"
	"errors"
	"fmt"

	"terraform-provider-cargoship/internal/yamldoc"
)

// Credentials are what a client needs to use the API. Certificates and keys are PEM.
type Credentials struct {
	Server            string
	CA                string
	ClientCertificate string
	ClientKey         string
	Token             string
}

type kubeconfig struct {
	APIVersion     string      `yaml:"apiVersion"`
	Kind           string      `yaml:"kind"`
	Clusters       []kubeEntry `yaml:"clusters"`
	Contexts       []kubeEntry `yaml:"contexts"`
	CurrentContext string      `yaml:"current-context"`
	Users          []kubeEntry `yaml:"users"`
}

type kubeEntry struct {
	Name    string `yaml:"name"`
	Cluster struct {
		Server string `yaml:"server"`
		CA     string `yaml:"certificate-authority-data"`
	} `yaml:"cluster,omitempty"`
	Context struct {
		Cluster string `yaml:"cluster"`
		User    string `yaml:"user"`
	} `yaml:"context,omitempty"`
	User struct {
		Certificate string `yaml:"client-certificate-data,omitempty"`
		Key         string `yaml:"client-key-data,omitempty"`
		Token       string `yaml:"token,omitempty"`
	} `yaml:"user,omitempty"`
}

// ParseKubeconfig reads the first cluster and user of a self-contained kubeconfig.
func ParseKubeconfig(data []byte) (Credentials, error) {
	var k kubeconfig
	// The parser's own message could quote a key.
	if yamldoc.Decode(data, &k) != nil || len(k.Clusters) == 0 || len(k.Users) == 0 {
		return Credentials{}, errors.New("the admin kubeconfig does not hold a cluster and a user")
	}
	var failed error
	decode := func(s string) string {
		text, err := base64.StdEncoding.DecodeString(s)
		if err != nil {
			failed = fmt.Errorf("reading the admin kubeconfig: %w", err)
		}
		return string(text)
	}
	c, u := k.Clusters[0].Cluster, k.Users[0].User
	credentials := Credentials{c.Server, decode(c.CA), decode(u.Certificate), decode(u.Key), u.Token}
	return credentials, failed
}

// Kubeconfig writes the credentials with a cluster and a context of this name.
func (c Credentials) Kubeconfig(name string) ([]byte, error) {
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	cluster, context, user := kubeEntry{Name: name}, kubeEntry{Name: name}, kubeEntry{Name: name + "-admin"}
	cluster.Cluster.Server, cluster.Cluster.CA = c.Server, encode(c.CA)
	context.Context.Cluster, context.Context.User = name, user.Name
	user.User.Certificate, user.User.Key, user.User.Token = encode(c.ClientCertificate), encode(c.ClientKey), c.Token
	return yamldoc.Marshal(kubeconfig{"v1", "Config", []kubeEntry{cluster}, []kubeEntry{context}, name, []kubeEntry{user}})
}
