package plan

import (
	"maps"
	"slices"
	"strings"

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
	wiped := map[string]bool{}
	for _, o := range seen {
		if o.Cluster != nil && o.Cluster.UID == uid {
			told = *o.Cluster
		}
		if o.Host != nil && o.Host.Record != nil {
			for _, dir := range o.Host.Record.Directories {
				wiped[dir] = true
			}
		} else if o.Host != nil && o.Host.Engine.DataDir != "" {
			wiped[o.Host.Engine.DataDir] = true
		}
	}
	if told.Data == nil {
		return nil
	}
	claims, directories := &Claims{}, slices.Collect(maps.Keys(wiped))
	for _, v := range told.Data.Volumes {
		switch {
		case v.Claim == "":
		case slices.ContainsFunc(directories, func(dir string) bool { return strings.HasPrefix(v.Path, dir+"/") }):
			claims.Wiped = append(claims.Wiped, v.Claim)
		case v.Path != "" || slices.ContainsFunc(told.Nodes, func(n survey.Node) bool { return v.LivesOn(&n) }):
			claims.Left = append(claims.Left, v.Claim)
		}
	}
	slices.Sort(claims.Wiped)
	slices.Sort(claims.Left)
	return claims
}
