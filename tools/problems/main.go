// Command problems prints the guide that lists the catalogue of problems.
package main

import (
	"fmt"
	"strings"

	"terraform-provider-cargoship/internal/problem"
)

const introduction = `---
page_title: "Problems"
---

# Problems

These are the refusals and warnings of the provider. A message has one of these titles, says what happened, and ends with the way forward.
A case may have advice or an attribute of its own, and some refusals are only warnings in a plan that they do not endanger.

Titles may be reworded. Codes never change, and [receipts](receipts.md) carry them. [Recovery](recovery.md) has the longer procedures.

| Code | Title | Kind | Attribute | Way forward |
|---|---|---|---|---|
`

var cell = strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;", "*", `\*`)

func main() {
	fmt.Print(introduction)
	for _, k := range problem.Catalogue() {
		kind, attribute := "Refusal", ""
		if k.Warning {
			kind = "Warning"
		}
		if k.Attribute != "" {
			attribute = "`" + k.Attribute + "`"
		}
		fmt.Printf("| `%s` | %s | %s | %s | %s |\n", k.Code, cell.Replace(k.Title), kind, attribute, cell.Replace(k.Remedy))
	}
}
