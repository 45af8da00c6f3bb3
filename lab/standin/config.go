//go:build linux

package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// config is the merged configuration: the command line over the files over the environment.
type config struct {
	product
	command string
	flags   map[string][]string
	// words are the arguments that are not flags.
	words []string
	// name, ips and the first of those are filled in by identify.
	name, ip string
	ips      []string
}

func loadConfig(p product, command string, args []string) (*config, error) {
	c := &config{product: p, command: command, flags: map[string][]string{}}
	if err := c.parseArguments(args); err != nil {
		return nil, err
	}
	prefix := strings.ToUpper(string(p)) + "_"
	file := cmp.Or(c.get("config"), os.Getenv(prefix+"CONFIG_FILE"), p.etc("config.yaml"))
	fromFiles, err := readConfigFiles(file)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(fromFiles)) {
		switch {
		case p.accepts(command, key):
			c.flags[key] = append(fromFiles[key], c.flags[key]...)
		case p == k3s && command == "agent":
			return nil, fmt.Errorf("flag provided but not defined: -%s", key)
		case command == "server" || command == "agent":
			log.Printf("Unknown flag --%s found in config.yaml, skipping", key)
		}
	}
	for variable, key := range map[string]string{
		"URL": "server", "TOKEN": "token", "TOKEN_FILE": "token-file", "AGENT_TOKEN": "agent-token",
		"AGENT_TOKEN_FILE": "agent-token-file", "NODE_NAME": "node-name", "DATA_DIR": "data-dir",
		"CLUSTER_INIT": "cluster-init", "KUBECONFIG_MODE": "write-kubeconfig-mode",
	} {
		if value := os.Getenv(prefix + variable); value != "" && c.get(key) == "" && p.accepts(command, key) {
			c.flags[key] = []string{value}
		}
	}
	for key := range c.flags {
		if _, err := strconv.ParseBool(c.get(key)); err != nil && isSwitch(key) {
			return nil, fmt.Errorf("invalid boolean value %q for -%s", c.get(key), key)
		}
	}
	return c, nil
}

func (c *config) parseArguments(args []string) error {
	short := map[string]string{"c": "config", "d": "data-dir", "t": "token", "s": "server", "o": "output"}
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			c.words = append(c.words, args[i])
			continue
		}
		key, value, inline := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		key = cmp.Or(short[key], key)
		switch {
		case !c.accepts(c.command, key):
			return fmt.Errorf("flag provided but not defined: -%s", key)
		case inline:
		case isSwitch(key):
			value = "true"
		case i+1 == len(args):
			return fmt.Errorf("flag needs an argument: -%s", key)
		default:
			i++
			value = args[i]
		}
		c.flags[key] = append(c.flags[key], value)
	}
	return nil
}

func readConfigFiles(first string) (map[string][]string, error) {
	paths, err := filepath.Glob(first + ".d/*")
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !listed(".yaml .yml", filepath.Ext(path)) })
	if exists(first) {
		paths = append([]string{first}, paths...)
	}
	flags := map[string][]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var doc map[string]any
		if err := yaml.Unmarshal(data, &doc); err != nil {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		}
		for _, written := range slices.Sorted(maps.Keys(doc)) {
			key, appends := strings.CutSuffix(written, "+")
			if !appends {
				flags[key] = nil
			}
			items, isList := doc[written].([]any)
			if !isList && doc[written] != nil {
				items = []any{doc[written]}
			}
			for _, item := range items {
				flags[key] = append(flags[key], fmt.Sprint(item))
			}
		}
	}
	return flags, nil
}

func (c *config) get(key string) string {
	if values := c.flags[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (c *config) on(key string) bool {
	on, err := strconv.ParseBool(c.get(key))
	return on && err == nil
}

// split returns a list whose items may themselves be separated by commas.
func (c *config) split(key string) []string {
	return strings.FieldsFunc(strings.Join(c.flags[key], ","), func(r rune) bool { return r == ',' })
}

// data returns a path under the data directory.
func (c *config) data(path string) string {
	return filepath.Join(cmp.Or(c.get("data-dir"), "/var/lib/rancher/"+string(c.product)), path)
}

func (c *config) tls(name string) string { return c.data("server/tls/" + name) }

// serviceAddress returns the nth address of the first service range, or nothing if that is malformed.
func (c *config) serviceAddress(n int) string {
	prefix, err := netip.ParsePrefix(c.ranges("service-cidr")[0])
	if err != nil {
		return ""
	}
	addr := prefix.Masked().Addr()
	for range n {
		addr = addr.Next()
	}
	return addr.String()
}
