package lab

import (
	"runtime"
	"strings"
)

// release is one version of a project, and the places that it can be fetched from.
type release struct {
	// pkg is the package's name on conda-forge.
	pkg     string
	version string
	// downloads are the project's own builds for this machine.
	downloads []download
	// debian stands in for downloads where the project publishes no checksums. It is the path at which Debian's
	// package, also named pkg, installs the program.
	debian string
	// places are patterns for its program under a prefix, where that is not in bin under the tool's name.
	places []string
}

func knownTools() map[string]tool {
	etcd := etcdRelease("3.4.16")
	return map[string]tool{
		"tofu":                {tofuRelease("1.11.5"), "--version", `OpenTofu v1\.11\.5\s`},
		"terraform":           {terraformRelease("1.15.5"), "--version", `Terraform v1\.15\.5\s`},
		"golangci-lint":       {golangciLintRelease("2.12.2"), "--version", `version v?2\.12\.2\s`},
		"cosign2":             {release: cosignRelease("2.6.0")},
		"cosign3":             {release: cosignRelease("3.0.4")},
		"provider-helm":       {release: providerRelease("helm", HelmProvider)},
		"provider-kubernetes": {release: providerRelease("kubernetes", KubernetesProvider)},
		"actionlint":          {actionlintRelease("1.7.12"), "--version", `^v?1\.7\.12\s`},
		"coredns":             {corednsRelease("1.8.4"), "-version", `^CoreDNS-1\.8\.4\s`},
		"helm":                {helmRelease("3.19.0"), "version --short", `^v3\.19\.0\b`},
		"weed":                {release{pkg: "seaweedfs", version: "4.18"}, "version", `\s4\.18\s`},
		"etcd":                {etcd, "--version", `etcd Version: 3\.4\.16\s`},
		"etcdctl":             {etcd, "version", `etcdctl version: 3\.4\.16\s`},
		"kubectl":             kubernetesTool(kubernetesRelease("kubernetes-client", OldVersion, "kubectl"), "kubectl"),
		"shellcheck": {
			release{pkg: "shellcheck", version: "0.10.0", debian: "/usr/bin/shellcheck"},
			"--version", `version: 0\.(9|1\d)\.`,
		},
	}
}

// archived describes a release that is one archive. In each pattern, {v}, {os} and {arch} are filled in.
func archived(pkg, version, base, archive, checksums string, members ...string) release {
	fill := strings.NewReplacer("{v}", version, "{os}", runtime.GOOS, "{arch}", runtime.GOARCH).Replace
	d := download{url: fill(base + archive), checksums: fill(base + checksums)}
	for _, member := range members {
		d.members = append(d.members, fill(member))
	}
	return release{pkg: pkg, version: version, downloads: []download{d}}
}

func gitHub(repository string) string {
	return "https://github.com/" + repository + "/releases/download/v{v}/"
}

func tofuRelease(version string) release {
	return archived("opentofu", version, gitHub("opentofu/opentofu"),
		"tofu_{v}_{os}_{arch}.zip", "tofu_{v}_SHA256SUMS", "tofu")
}

func terraformRelease(version string) release {
	return archived("terraform", version, "https://releases.hashicorp.com/terraform/{v}/",
		"terraform_{v}_{os}_{arch}.zip", "terraform_{v}_SHA256SUMS", "terraform")
}

func golangciLintRelease(version string) release {
	const stem = "golangci-lint-{v}-{os}-{arch}"
	return archived("golangci-lint", version, gitHub("golangci/golangci-lint"),
		stem+".tar.gz", "golangci-lint-{v}-checksums.txt", stem+"/golangci-lint")
}

func cosignRelease(version string) release {
	r := archived("cosign", version, gitHub("sigstore/cosign"), "cosign-{os}-{arch}", "cosign_checksums.txt")
	r.places = []string{"bin/cosign*"}
	return r
}

// The versions of HashiCorp's providers.
const (
	HelmProvider       = "3.1.2"
	KubernetesProvider = "3.1.0"
)

func providerRelease(name, version string) release {
	pkg := "terraform-provider-" + name
	r := archived(pkg, version, "https://releases.hashicorp.com/"+pkg+"/{v}/", pkg+"_{v}_{os}_{arch}.zip", pkg+"_{v}_SHA256SUMS", pkg+"_v{v}_x5")
	r.places = []string{"bin/" + pkg + "*", "plugins/*/hashicorp/" + name + "/*/*/" + pkg + "*"}
	return r
}

func actionlintRelease(version string) release {
	return archived("actionlint", version, gitHub("rhysd/actionlint"),
		"actionlint_{v}_{os}_{arch}.tar.gz", "actionlint_{v}_checksums.txt", "actionlint")
}

func corednsRelease(version string) release {
	const archive = "coredns_{v}_{os}_{arch}.tgz"
	return archived("coredns", version, gitHub("coredns/coredns"), archive, archive+".sha256", "coredns")
}

func helmRelease(version string) release {
	const archive = "helm-v{v}-{os}-{arch}.tar.gz"
	return archived("kubernetes-helm", version, "https://get.helm.sh/", archive, archive+".sha256sum", "{os}-{arch}/helm")
}

func etcdRelease(version string) release {
	const stem = "etcd-v{v}-{os}-{arch}"
	archive := stem + ".tar.gz"
	if runtime.GOOS != "linux" {
		archive = stem + ".zip"
	}
	return archived("etcd", version, gitHub("etcd-io/etcd"), archive, "SHA256SUMS", stem+"/etcd", stem+"/etcdctl")
}

func kubernetesRelease(pkg, version string, programs ...string) release {
	r := release{pkg: pkg, version: version}
	for _, program := range programs {
		url := "https://dl.k8s.io/release/v" + version + "/bin/" + runtime.GOOS + "/" + runtime.GOARCH + "/" + program
		r.downloads = append(r.downloads, download{url: url, checksums: url + ".sha256"})
	}
	return r
}
