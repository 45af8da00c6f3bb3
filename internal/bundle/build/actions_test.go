package build

import (
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/source"
)

func FuzzActions(f *testing.F) {
	f.Add("mkdir out && curl -Lo out/a.tgz https://files.example.com/a.tgz\ntar xzf out/a.tgz -C out", "out/bin/a")
	f.Fuzz(func(t *testing.T, commands, name string) {
		left, file := fetched{dir: t.TempDir(), urls: map[string]string{}}, bundle.FileSpec{Source: name}
		for _, command := range (action{Cmd: commands}).commands() {
			left.follow(command, "")
		}
		if left.supply(&file) == nil && file.Source != name && !source.IsRemote(file.Source) && file.ExtractPath == "" {
			t.Errorf("%q became %+v", name, file)
		}
	})
}
