package provider

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/report/receipt"
)

func TestReceiptPathFromTheEnvironmentIsChecked(t *testing.T) {
	t.Setenv(receiptVariable, "{host}.json")
	var diags diag.Diagnostics
	if got := receiptPathOf(types.StringValue("own.json"), &diags); got != "own.json" || diags.HasError() {
		t.Errorf("with the attribute set: %q, %v", got, diags)
	}
	if receiptPathOf(types.StringNull(), &diags); !diags.HasError() {
		t.Error("an unknown placeholder was accepted")
	}
}

func TestLostReceiptIsOnlyAWarning(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "receipts")
	var diags diag.Diagnostics
	rec := (&settings{engine: &engine.Engine{}, receiptPath: filepath.Join(dir, "run.json")}).record(receipt.Create, &cluster.Spec{}, &diags)
	if err := os.Remove(dir); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(dir, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if rec.conclude(t.Context(), engine.Result{}, nil, &diags) || diags.HasError() || diags.WarningsCount() != 1 {
		t.Errorf("got %v, want one warning", diags)
	}
}

func TestDestroyThatTouchesNoHostHasAReceipt(t *testing.T) {
	for onDestroy, want := range map[string]string{"forget": `"succeeded": true`, "refuse": "Destroy refused", "uninstall": "Replacement refused"} {
		path := filepath.Join(t.TempDir(), "run.json")
		r := &clusterResource{&settings{engine: &engine.Engine{}, receiptPath: path}}
		var schema resource.SchemaResponse
		r.Schema(t.Context(), resource.SchemaRequest{}, &schema)
		stored := tfprotov6.RawState{JSON: []byte(`{"name": "prod", "on_destroy": "` + onDestroy + `"}`)}
		raw, err := stored.Unmarshal(schema.Schema.Type().TerraformType(t.Context()))
		if err != nil {
			t.Fatal(err)
		}
		var resp resource.DeleteResponse
		r.Delete(t.Context(), resource.DeleteRequest{State: tfsdk.State{Schema: schema.Schema, Raw: raw}}, &resp)
		if text, err := os.ReadFile(path); !strings.Contains(string(text), want) {
			t.Errorf("%s: no %q in %s (%v)", onDestroy, want, text, err)
		}
		if errs := resp.Diagnostics.Errors(); (len(errs) == 1 && strings.Contains(errs[0].Detail(), path)) == (onDestroy == "forget") {
			t.Errorf("%s: got %v", onDestroy, errs)
		}
	}
}
