package plan

import (
	"cmp"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/plan/drift"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Assess works out what each host of an identified fleet should have, and how it differs.
func Assess(f *Fleet) *Fleet {
	if f = f.withPackage(); checkPackage(f).Err() != nil {
		return f
	}
	f.assessed = true
	return f.withHosts(setAsideLeftover).withHosts(matchFamilies).withHosts(assessHost).withPreloads().withPreparations()
}

// withPackage is f with its package's version read and its values filled in.
func (f Fleet) withPackage() *Fleet {
	if f.Package == nil {
		return &f
	}
	f.Version, f.badVersion = cluster.ParseVersion(f.Package.EngineVersion)
	rendered, err := f.Package.Render(bundle.Inputs{
		Values: []yamldoc.Map{f.Spec.Values, f.Spec.SecretValues}, LoadBalancer: f.Spec.APIHost(), Unchecked: f.ManifestMode && f.Spec.SecretValues != nil,
	})
	f.Package, f.unrendered = cmp.Or(rendered, f.Package), err
	return &f
}

// setAsideLeftover handles a host that is present again after its removal
// began. The wipe is finished first, so it is planned as the bare machine it will be.
func setAsideLeftover(_ *Fleet, h *Host) {
	if present(h) && h.in(record.Removing) {
		bare := *h.Facts
		bare.Record, bare.Files, bare.Engine = nil, nil, survey.Engine{}
		h.Leftover, h.Facts = h.Record(), &bare
	}
}

func assessHost(f *Fleet, h *Host) {
	if !present(h) || !observed(h) {
		return
	}
	if h.Want, h.unsuited = distro.Desire(f.Distro, f.NodeOf(h)); h.unsuited != nil {
		return
	}
	var prunable []record.Kind
	if f.Package != nil && (!h.Joined || f.follows(h)) {
		prunable = []record.Kind{record.KindFile, record.KindEngine, record.KindPackage, record.KindImage, record.KindConfig, record.KindChart}
	}
	if h.Files = drift.Files(h.Want.Files, h.Facts, prunable...); f.compared(h) {
		h.Work = f.workOf(h)
	}
}
