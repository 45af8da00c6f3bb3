package rancher

import (
	"encoding/base64"
	"path"
	"slices"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	// maxChartName leaves room for "helm-install-" in the 63 characters of a Job's name.
	maxChartName = 50
	// servedCharts is under the directory that a supervisor serves, and under that in its URLs.
	servedCharts = "static/cargoship"
)

// helmObject has its fields in the order of their keys, as the cargoship CLI writes them.
type helmObject struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Metadata   struct {
		Annotations map[string]string `yaml:"annotations,omitempty"`
		Name        string            `yaml:"name"`
		Namespace   string            `yaml:"namespace"`
	} `yaml:"metadata"`
	Spec helmSpec `yaml:"spec"`
}

type helmSpec struct {
	Bootstrap       bool   `yaml:"bootstrap,omitempty"`
	Chart           string `yaml:"chart,omitempty"`
	ChartContent    string `yaml:"chartContent,omitempty"`
	CreateNamespace bool   `yaml:"createNamespace,omitempty"`
	FailurePolicy   string `yaml:"failurePolicy,omitempty"`
	TargetNamespace string `yaml:"targetNamespace,omitempty"`
	ValuesContent   string `yaml:"valuesContent,omitempty"`
}

func helmObjectOf(a bundle.AddOn) helmObject {
	o := helmObject{APIVersion: "helm.cattle.io/v1", Kind: "HelmChart", Spec: helmSpec{
		Bootstrap: a.Bootstrap, ChartContent: base64.StdEncoding.EncodeToString(a.Tarball), CreateNamespace: a.CreateNamespace,
		TargetNamespace: a.TargetNamespace, ValuesContent: a.Values,
	}}
	if o.Metadata.Name, o.Metadata.Namespace = a.Chart, "kube-system"; a.Override {
		o.Kind = "HelmChartConfig"
	}
	return o
}

// renderCharts adds the package's charts and overrides, and the override that tells the network plugin its interface.
func (d Distro) renderCharts(out *distro.Rendering, n distro.Node) {
	addOns, steered := d.steerPlugin(n, n.Package.AddOns)
	for _, a := range addOns {
		if a.Override && slices.Contains(d.wanted(n)["disable"], a.Chart) {
			continue
		}
		if d.renderChart(out, n, a); a.Chart == steered {
			out.Last().Keys = []string{steeringKey}
		}
	}
}

func (d Distro) renderChart(out *distro.Rendering, n distro.Node, a bundle.AddOn) {
	o, file := helmObjectOf(a), d.manifestFile(n, overrideFiles, a.Chart)
	var plain []byte
	if n.Facts.Unpackaged() {
		plain, _ = yamldoc.Marshal(o) // it holds only text
	}
	// By default the engine uninstalls a release that has failed, to install it anew. Only that
	// mends a network plugin, since our own retry comes once the Nodes are Ready.
	if !a.Override || !slices.Contains([]string{"rke2-canal", "rke2-calico", "rke2-cilium", "rke2-flannel"}, a.Chart) {
		o.Spec.FailurePolicy = "abort"
	}
	if !a.Override {
		file = d.manifestFile(n, ownFiles, a.Chart+"-chart")
		if !d.isK3s() {
			o.Metadata.Annotations = map[string]string{"rke2.cattle.io/inject-cluster-config": "false"}
		}
		if len(o.Spec.ChartContent)+len(a.Values) > cluster.MaxData {
			d.serveChart(out, n, a, &o.Spec)
		}
	}
	content, err := yamldoc.Marshal(o)
	out.Add(distro.Rendered(file, record.KindManifest, 0o600, content), err)
	out.Last().Plain = plain
}

// serveChart has the supervisors serve a chart that would not fit in the ConfigMap that brings it to its Job.
// They ask for no login, so the name cannot be guessed, and an index keeps them from listing it.
func (d Distro) serveChart(out *distro.Rendering, n distro.Node, a bundle.AddOn, spec *helmSpec) {
	dir, name := path.Join(d.dataDir(n), "server", servedCharts), a.Chart+"-"+digest.Sum(a.Tarball)[:32]+".tgz"
	out.Add(distro.Rendered(dir+"/index.html", record.KindChart, 0o600, []byte("\n")), nil)
	out.Add(distro.Rendered(dir+"/"+name, record.KindChart, 0o600, a.Tarball), nil)
	out.Last().Shown = "the tarball of " + a.Chart
	server := "https://%{KUBERNETES_API}%"
	if !d.isK3s() { // its supervisor is not behind the API's Service, and a bootstrap Job runs on a controller's own network
		server, spec.Bootstrap = d.supervisorURL("localhost"), true
	}
	spec.Chart, spec.ChartContent = server+"/"+servedCharts+"/"+name, ""
}

// declaredCharts are the HelmCharts and HelmChartConfigs of the configuration's manifests.
func declaredCharts(n distro.Node) (charts []cluster.Part) {
	for _, text := range n.ManifestsWith("helm.cattle.io") {
		charts = append(charts, slices.DeleteFunc(cluster.Parts(text), func(p cluster.Part) bool { return !p.ShapesChart() })...)
	}
	return charts
}

// checkCharts refuses those that the engine would accept and never install.
func checkCharts(n distro.Node) (problems problem.List) {
	tooLong := func(name, attribute string) {
		if len(name) > maxChartName {
			problems.Add(problem.ChartCannotInstall.New("The chart %s has a name of %d characters, and the name of its Job has room for %d.",
				name, len(name), maxChartName).At(attribute).Advising("Shorten it."))
		}
	}
	for _, chart := range declaredCharts(n) {
		if chart.IsChart() {
			tooLong(chart.Name, "")
		}
	}
	if n.Package == nil {
		return problems
	}
	for _, a := range n.Package.AddOns {
		if tooLong(a.Chart, "package"); len(a.Values) > cluster.MaxData {
			problems.Add(problem.ChartCannotInstall.New("The values of the chart %s are over 1 MiB, which is all that their Secret holds.", a.Chart))
		}
	}
	return problems
}
