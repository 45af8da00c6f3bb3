package inventory

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/yamldoc"
)

const canary = "c4n4ry5ecret"

// hidingPlaces each have @@ where a secret goes.
var hidingPlaces = map[string]struct{ text, want string }{
	"password":           {file("registries: [{name: a, auth: {user: @@, pass: @@}}]"), "auth.pass is not imported: credentials are never read; set the registry's password_wo"},
	"token":              {file("registries: [{name: a, auth: {token: @@}}]"), "token_wo"},
	"misspelled auth":    {file("registries: [{name: a, auth: {password: @@}}]"), "auth.password"},
	"auth as text":       {file("registries: [{name: a, auth: @@}]"), "password_wo"},
	"mirror login":       {file("registries: [{name: a, proxy: {url: 'https://u:@@@b'}}]"), "password_wo"},
	"mirror query":       {file("registries: [{name: a, proxy: {url: 'https://b?sig=@@'}}]"), "proxy.url"},
	"encrypted CA":       {file("registries: [{name: a, tls: {ca: '-----BEGIN AGE ENCRYPTED FILE----- @@'}}]"), "set the registry's ca"},
	"value":              {file("values: {db: {adminPassword: @@}}"), "spec.config.values.db.adminPassword is not imported: it looks like a secret; pass it again by hand"},
	"value in capitals":  {file("values: {DB_PASS: @@}"), "values.DB_PASS"},
	"key":                {file("values: {tls.key: @@}"), `values["tls.key"]`},
	"secret as key":      {file("values: {tokens: {@@: admin}}"), "values.tokens "},
	"variable":           {file("values: {env: [{name: API_TOKEN, value: @@}]}"), "values.env[0].value"},
	"argument":           {file("values: {args: ['--token=@@']}"), "values.args[0]"},
	"next argument":      {file("values: {args: [--password, @@]}"), "values.args[1]"},
	"URL":                {file("values: {db: 'postgres://u:@@@db/x'}"), "values.db"},
	"URL as key":         {file("values: {'https://u:@@@db': 1}"), "values[<redacted>]"},
	"embedded file":      {file(`values: {config: "a: b\napiKey: @@"}`), "values.config"},
	"vault":              {file("values: {a: !vault '$ANSIBLE_VAULT;1.1;AES256 @@'}"), "values.a"},
	"all values":         {file("values: '$ANSIBLE_VAULT;1.1;AES256 @@'"), "values_wo"},
	"copy":               {file("values: {a: @@, password: @@}"), "values.a"},
	"no space after key": {file("values: {password:@@}"), "values[<redacted>]"},
	"merged copy":        {file("values: {credentials: &c {a: @@}, b: {<<: *c}}"), "values.b.a"},
	"alias in a label":   {file("registries: [{name: a, auth: {pass: &p @@}}]", "role: worker, localhost: true, labels: {a: *p}"), "labels.a"},
	"environment":        {worker("environment: {A: @@}"), "environment"},
	"winRM":              {file("", "role: worker, winRM: {password: @@}"), "winRM"},
	"ssh password":       {file("", "role: worker, ssh: {address: a, password: @@}"), "ssh.password"},
	"key for its path":   {file("", "role: worker, ssh: {address: a, keyPath: '-----BEGIN OPENSSH PRIVATE KEY----- @@'}"), "ssh.keyPath"},
	"login in address":   {file("", "role: worker, ssh: {address: 'u:@@@a'}"), "ssh.address"},
	"encrypted address":  {file("", "role: worker, ssh: {address: '$ANSIBLE_VAULT @@'}"), "plain text"},
	"read as an alias":   {file("values: {password: *@@}"), "quote a value"},
	"wrong tag":          {file("values: {password: !!int @@}"), "line 4"},
	"duplicate":          {file("values: {tokens: {@@: a, @@: b}}"), "already defined"},
	"password file":      {"@@\n", "a single value"},
}

func TestNoSecretComesBack(t *testing.T) {
	for name, c := range hidingPlaces {
		t.Run(name, func(t *testing.T) {
			inv, err := Parse([]byte(strings.ReplaceAll(c.text, "@@", canary)))
			if got := fmt.Sprintf("%+v %v", inv, err); strings.Contains(got, canary[:6]) || !strings.Contains(got, c.want) {
				t.Errorf("got %s\nwant no secret, and %q", got, c.want)
			}
		})
	}
}

func TestValuesThatAreNoSecretStay(t *testing.T) {
	const values = `{existingSecret: db, secretName: tls, tokenTTL: 60, passwordFile: /a, imagePullSecrets: [{name: hub}],
    automountServiceAccountToken: false, auth: {mode: oidc}, secretsEncryption: {enabled: true}, password: "",
    tolerations: [{key: a, operator: Exists}], topologyKey: zone, secretKeyRef: {name: a, key: b}, bypass: a,
    env: [{name: MODE, value: fast}], args: [--level, info], x-own: 1, unset: null, none: {}, nothing: [], day: 2026-01-02, share: 0.5}`
	want, err := yamldoc.Parse([]byte(values))
	if err != nil {
		t.Fatal(err)
	}
	inv := parse(t, file("values: "+values))
	equal(t, inv.Values, want)
	equal(t, inv.Warnings, nil)
}

func TestOnlyTheSecretLeavesTheValues(t *testing.T) {
	inv := parse(t, file("values: {db: {host: a, password: 1234}, api: {token: b}, users: [{name: c}, {name: d, pass: e}]}"))
	equal(t, inv.Values, yamldoc.Map{"db": yamldoc.Map{"host": "a"}})
}
