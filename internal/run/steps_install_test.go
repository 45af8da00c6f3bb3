package run

import (
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
)

func file(path string, kind record.Kind) host.File {
	return host.File{Path: path, Kind: kind, Mode: 0o640, Size: int64(len("content of " + path)), Source: digest.Sum("content of " + path)}
}

func installing(files ...host.File) *step.Install {
	return &step.Install{Version: version(running), Files: files, Declared: "declared"}
}

func installCases() []stepCase {
	config, deb, image := file("/config", record.KindConfig), file("/a.deb", record.KindPackage), file("/image", record.KindImage)
	archive, existing := image, config
	archive.Source, existing.Exists, existing.Packaged = "other", true, true
	whole, refresh, charts := installing(config, deb), installing(image), installing(config)
	whole.Method, whole.Packages = "apt", []string{deb.Path}
	refresh.Stale, refresh.Images = []string{"/stale"}, []string{image.Path}
	charts.Charts, charts.Releases = []host.File{file("/chart", record.KindManifest)}, []string{"db"}
	stale := func(r *record.Record) { r.Files = []record.File{{Path: "/stale"}} }
	prepared := func(r *record.Record) {
		r.Prepared = []record.Preparation{{Task: "kernel", Digest: "old"}, {Task: "proxy", Digest: "old"}}
	}
	prepare := step.Prepare{Target: target(prepared), Tasks: []step.Task{
		{Name: "kernel", Task: task("kernel"), Change: action("tune"), Digest: "new", Does: "tune the kernel"},
		{Name: "proxy", Task: task("proxy"), Undo: true},
		{Name: "hosts", Task: task("hosts"), Change: action("name"), Digest: "new"},
	}}
	return []stepCase{{
		name: "sends only what the host lacks, with its sum", step: step.Stage{Target: target(fresh), Files: []host.File{config, deb}},
		calls: "save(installing) unstaged receive",
		then: func(t *testing.T, w *world, _ *record.Record, _ Result) {
			equal(t, w.last("receive").input, "content of /config")
			equal(t, w.last("receive").args[2], config.Source)
			equal(t, w.events[len(w.events)-1].Uploaded, int64(len(w.last("receive").input)))
		},
	}, {
		name: "measures an image's archive", step: step.Stage{Target: target(fresh), Files: []host.File{archive}}, calls: "save(installing) unstaged receive",
		then: func(t *testing.T, w *world, _ *record.Record, _ Result) {
			equal(t, w.last("receive").args[1:], []string{"0", image.Source, "17"})
		},
	}, {
		name: "resumes while a cut upload gets further", step: step.Stage{Target: target(fresh), Files: []host.File{config}},
		given: func(w *world) {
			w.answers["receive"] = func(call) (string, error) { return "", remote.ErrUnreachable }
			w.answers["lacking"] = func(c call) (string, error) { return c.args[0] + " 11\n", nil }
		},
		calls: "save(installing) unstaged receive lacking" + strings.Repeat(" receive lacking", 3), fails: "uploading /config: host unreachable",
		then: func(t *testing.T, w *world, _ *record.Record, _ Result) { equal(t, w.last("receive").input, "/config") },
	}, {
		name: "starts afresh, once, where the sum is wrong", step: step.Stage{Target: target(fresh), Files: []host.File{config}},
		given: func(w *world) {
			w.answers["unstaged"] = func(c call) (string, error) { return c.args[0] + " 11\n", nil }
			w.answers["receive"], w.answers["lacking"] = exits(65, "damaged"), func(c call) (string, error) { return c.args[0] + " 0\n", nil }
		},
		calls: "save(installing) unstaged receive lacking receive lacking", fails: "uploading /config: exit status 65: damaged",
	}, {
		name:  "claims, and then places packages before files",
		step:  step.Configure{Target: target(fresh), Install: whole, Own: []string{"/own"}, Shared: []string{"/new", "/theirs"}, Ready: action("ready")},
		given: func(w *world) { w.answers["absent"], w.answers["new_packages"] = says("/new\n"), says("a\n") },
		calls: "absent displace save(installing) place new_packages save(installing) install_apt place save(installing) ready",
		then: func(t *testing.T, w *world, r *record.Record, _ Result) {
			equal(t, w.last("place").args[1:], []string{"/config", "640"})
			equal(t, *r.File("/config"), record.File{Kind: record.KindConfig, Path: "/config", Source: config.Source, SHA256: "sum", Stamp: "stamp"})
			equal(t, r.Directories, []string{"/new", "/own"})
			equal(t, []string{r.EngineVersion, r.Declared, r.ClusterUID}, []string{running, "declared", ""})
		},
	}, {
		name: "leaves what it began in the record", step: step.Configure{Target: target(fresh), Install: whole, Own: []string{"/own"}},
		given: func(w *world) { w.answers["new_packages"], w.answers["install_apt"] = says("a\n"), exits(100, "held") },
		calls: "absent displace save(installing) place new_packages save(installing) install_apt", fails: "installing packages: exit status 100",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) {
			equal(t, [][]string{r.Directories, r.Packages, {r.Method, r.File("/config").Source, r.EngineVersion}},
				[][]string{{"/own"}, {"a"}, {"apt", "", ""}})
		},
	}, {
		name: "records a packaged manifest that the engine may apply",
		step: step.Configure{Target: target(fresh), Install: installing(host.File{Path: "/m", Kind: record.KindFile, Packaged: true, Watched: true}),
			Ready: action("ready")},
		calls: "absent displace save(installing) place save(installing) ready",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) {
			equal(t, r.Manifests, []record.Manifest{{File: "/m", Packaged: true}})
		},
	}, {
		name: "places, prunes and loads", step: step.Sync{Target: target(stale), Install: refresh},
		calls: "displace save(joined) place remove_files load_images save(joined)",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) {
			equal(t, []bool{r.File("/stale") == nil, r.File("/image").Source != ""}, []bool{true, true})
		},
	}, {
		name: "does not record an image that was not loaded", step: step.Sync{Target: target(stale), Install: refresh},
		given: answering("load_images", exits(1, "")), calls: "displace save(joined) place remove_files load_images", fails: "loading images",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r.File("/image").Source, "") },
	}, {
		name:  "marks an adopted host's file as its own",
		step:  step.Sync{Target: target(func(r *record.Record) { r.Adopted = true }), Install: installing(existing)},
		calls: "displace save(joined) place share_uploads save(joined)",
		then:  func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r.File("/config").Original, true) },
	}, {
		name: "places a chart once its data is safe", step: step.Sync{Target: target(), Install: charts},
		calls: "c1:probe_data c1:annotate displace save(joined) place save(joined)",
		then:  func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r.File("/chart") != nil, true) },
	}, {
		name: "holds a chart back while the API is down", step: step.Sync{Target: target(), Install: charts},
		given: answering("probe_data", says("")), calls: "c1:probe_data displace save(joined) place save(joined)",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r.File("/chart"), nil) },
	}, {
		name: "changes and undoes", step: prepare, calls: "save(joined) tune undo_proxy name save(joined)",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) {
			equal(t, r.Prepared, []record.Preparation{{Task: "kernel", Digest: "new"}, {Task: "hosts", Digest: "new"}})
		},
	}, {
		name: "leaves every task unfinished in the record", step: prepare, given: answering("tune", exits(1, "")),
		calls: "save(joined) tune", fails: "tune the kernel: exit status 1",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) {
			equal(t, r.Prepared, []record.Preparation{{Task: "kernel"}, {Task: "proxy"}, {Task: "hosts"}})
		},
	}, {
		name: "runs its tasks", step: step.Withdraw{Prepare: prepare}, calls: "save(joined) tune undo_proxy name save(joined)",
	}}
}
