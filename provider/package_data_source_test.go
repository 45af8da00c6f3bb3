package provider

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/bundle/build"
)

func readPackageSource(t *testing.T, source string) datasource.ReadResponse {
	t.Helper()
	var described datasource.SchemaResponse
	(&packageDataSource{unconfigured()}).Schema(t.Context(), datasource.SchemaRequest{}, &described)
	config := tfsdk.State{Schema: described.Schema}
	none := types.ListNull(types.StringType)
	if diags := config.Set(t.Context(), packageModel{Source: types.StringValue(source), Architectures: none, Images: none}); diags.HasError() {
		t.Fatal(diags)
	}
	resp := datasource.ReadResponse{State: config}
	(&packageDataSource{unconfigured()}).Read(t.Context(), datasource.ReadRequest{Config: tfsdk.Config(config)}, &resp)
	return resp
}

func TestThePackageDataSourceDescribesAPackageInTheHostsSpelling(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CACHE_HOME", dir)
	for name, content := range map[string]string{
		"distro.yaml": "metadata: {name: edge, architecture: arm64}\nspec: {type: k3s, version: 1.35.3-k3s1, values: {files: [values.yaml]}, config: {}}\n",
		"values.yaml": "replicas: 2\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	built, err := build.Create(t.Context(), build.Options{Dir: dir, Output: dir})
	if err != nil {
		t.Fatal(err)
	}
	resp := readPackageSource(t, built)
	var m packageModel
	if resp.Diagnostics.Append(resp.State.Get(t.Context(), &m)...); len(resp.Diagnostics) > 0 {
		t.Fatal(resp.Diagnostics)
	}
	got := strings.Join([]string{m.Name.String(), m.Distro.String(), m.EngineVersion.String(), m.Architectures.String(), m.Images.String(), m.DefaultValues.String()}, " ")
	if want := `"edge" "k3s" "v1.35.3+k3s1" ["arm64"] [] "---\nreplicas: 2\n"`; got != want || !strings.HasPrefix(m.Digest.ValueString(), "sha256:") {
		t.Errorf("got %s and digest %s, want %s", got, m.Digest, want)
	}

	if diags := readPackageSource(t, built+".absent").Diagnostics; !diags.HasError() || !strings.Contains(diags[0].Detail(), "does not exist") {
		t.Errorf("a missing package gave %v", diags)
	}
}
