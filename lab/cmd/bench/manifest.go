//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"terraform-provider-cargoship/lab"
)

// measureManifestMode plans for more hosts than a lab has. Its workers are
// copies in state of a real one, at loopback addresses that are never dialled.
// Their files are still that worker's, so the plan has a change for each.
func (w *workspace) measureManifestMode(pkg string) error {
	state, err := os.ReadFile(w.file("terraform.tfstate"))
	if err != nil {
		return err
	}
	var plans []func() error
	for _, size := range []int{fleetSize, 10 * fleetSize} {
		workers := map[string]lab.Host{}
		for i := 1; i < size; i++ {
			workers[fmt.Sprint("w", i)] = lab.Host{Address: fmt.Sprintf("127.1.%d.%d", i/250, 1+i%250), Role: lab.Worker}
		}
		grown, err := withWorkers(state, w.lab.Hosts["w1"].Address, workers)
		if err != nil {
			return fmt.Errorf("copying a worker in state: %w", err)
		}
		workers["c1"] = w.lab.Hosts["c1"]
		copied, err := w.workspace(fmt.Sprint("manifest-", size), pkg, workers)
		if err != nil {
			return err
		}
		if err := os.WriteFile(copied.file("terraform.tfstate"), grown, 0o600); err != nil {
			return err
		}
		plans = append(plans, func() error { return finish(copied.command("plan", "-var=drift_detection=manifest")) })
	}
	bare, err := w.bareMap(fmt.Sprint("manifest-", 10*fleetSize))
	if err != nil {
		return err
	}
	t, err := medians(rounds, append(plans, bare.emptyPlan())...)
	if err == nil {
		w.add("Manifest plan, 1,000 hosts, over terraform_data", t[1]/t[2], target{must: 3, aim: 1.5, unit: "%.1fx"}, "%.2f s and %.2f s", t[1], t[2])
		w.add("Manifest plan, 1,000 hosts over 100", t[1]/t[0], target{must: 10, aim: 10, unit: "%.1fx"}, "%.2f s and %.2f s", t[1], t[0])
	}
	return err
}

// bareMap is a workspace that holds the hosts of another in a resource that does nothing.
func (w *workspace) bareMap(of string) (*workspace, error) {
	const module = `variable "hosts" { type = map(object({ address = string, role = string })) }
resource "terraform_data" "bench" { input = var.hosts }`
	bare := &workspace{bench: w.bench, path: filepath.Join(w.dir, "bare"), tofu: w.tofu}
	variables, err := os.ReadFile(filepath.Join(w.dir, of, "terraform.tfvars.json"))
	if err == nil {
		variables, err = at(variables, nil, func(all *object) error { *all = object{"hosts": (*all)["hosts"]}; return nil })
	}
	err = errors.Join(err, os.Mkdir(bare.path, 0o700), os.WriteFile(bare.file("main.tf"), []byte(module), 0o600), os.WriteFile(bare.file("terraform.tfvars.json"), variables, 0o600))
	return bare, errors.Join(err, finish(bare.apply()))
}

// object is a JSON object of which only a part is read.
type object map[string]json.RawMessage

// edit decodes a JSON value, lets change alter it, and encodes it again.
func edit[T any](data json.RawMessage, change func(*T) error) (json.RawMessage, error) {
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		return nil, err
	}
	if err := change(&value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// at edits the object that a path of keys leads to. An empty key stands for a list's
// first item, and "=" for the JSON in a base64 string.
func at(data json.RawMessage, path []string, change func(*object) error) (json.RawMessage, error) {
	if len(path) == 0 {
		return edit(data, change)
	}
	switch key, rest := path[0], path[1:]; key {
	case "":
		return edit(data, func(list *[]json.RawMessage) (err error) {
			(*list)[0], err = at((*list)[0], rest, change)
			return err
		})
	case "=":
		return edit(data, func(text *[]byte) (err error) {
			*text, err = at(*text, rest, change)
			return err
		})
	default:
		return edit(data, func(o *object) (err error) {
			(*o)[key], err = at((*o)[key], rest, change)
			return err
		})
	}
}

// withWorkers puts copies of w1, which has that address, in the place of a state's workers.
func withWorkers(state json.RawMessage, address string, workers map[string]lab.Host) (_ json.RawMessage, err error) {
	copyWorker := func(entries *object) error {
		model := string((*entries)["w1"])
		for name, host := range workers {
			(*entries)[name] = []byte(strings.NewReplacer(`"w1"`, `"`+name+`"`, `"`+address+`"`, `"`+host.Address+`"`).Replace(model))
		}
		return nil
	}
	for _, path := range [][]string{{"attributes", "hosts"}, {"attributes", "nodes"}, {"private", "=", "cargoship", "=", "applied"}} {
		if state, err = at(state, append([]string{"resources", "", "instances", ""}, path...), copyWorker); err != nil {
			return nil, err
		}
	}
	return state, nil
}
