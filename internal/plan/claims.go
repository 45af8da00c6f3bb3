package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// Claims are the bound claims with data on a node's own disks.
type Claims struct {
	// Wiped are those whose data an uninstall takes along, and Left the rest.
	Wiped, Left []string
}

// ClaimsOf is nil if no controller of the cluster with this UID told where it keeps data.
func ClaimsOf(seen survey.Snapshot, uid string) *Claims {
	var told survey.Cluster
	var wiped record.Record // of all hosts together
	for _, o := range seen {
		if o.Cluster != nil && o.Cluster.UID == uid {
			told = *o.Cluster
		}
		if o.Host != nil && o.Host.Record != nil {
			wiped.Directories = append(wiped.Directories, o.Host.Record.Directories...)
		} else if o.Host != nil && o.Host.Engine.DataDir != "" {
			wiped.Directories = append(wiped.Directories, o.Host.Engine.DataDir)
		}
	}
	if told.Data == nil {
		return nil
	}
	claims := &Claims{}
	wiped.Directories = collection.Unique(wiped.Directories)
	for _, v := range told.Data.Volumes {
		switch {
		case v.Claim == "":
		case wiped.Wipes(v.Path):
			claims.Wiped = append(claims.Wiped, v.Claim)
		case v.Path != "" || slices.ContainsFunc(told.Nodes, func(n survey.Node) bool { return v.LivesOn(&n) }):
			claims.Left = append(claims.Left, v.Claim)
		}
	}
	slices.Sort(claims.Wiped)
	slices.Sort(claims.Left)
	return claims
}
