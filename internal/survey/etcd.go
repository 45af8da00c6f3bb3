package survey

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Member is a member of the cluster's etcd.
type Member struct {
	ID uint64
	// Name is empty until the member has started.
	Name string
	// Address is the host part of its peer URL.
	Address string
	Learner bool
	// Healthy is set when the member that was asked has a quorum, and this one
	// answers it.
	Healthy bool
}

// k3s and RKE2 append this to the node's name.
var memberSuffix = regexp.MustCompile(`^-[0-9a-f]{8}$`)

// Is reports whether m is the member of the node with this name or address.
func (m Member) Is(nodeName, address string) bool {
	if address != "" && m.Address == address {
		return true
	}
	suffix, ok := strings.CutPrefix(m.Name, nodeName)
	return ok && nodeName != "" && (suffix == "" || memberSuffix.MatchString(suffix))
}

func parseMembers(s sections) []Member {
	var list struct {
		Members []struct {
			ID        json.Number // a string from etcd's gateway, a number from k3s
			Name      string
			PeerURLs  []string
			IsLearner bool
		}
	}
	if json.Unmarshal(s["members"], &list) != nil {
		return nil
	}
	answered := strings.Fields(string(s["peers"]))
	var members []Member
	for _, raw := range list.Members {
		id, err := strconv.ParseUint(raw.ID.String(), 10, 64)
		if err != nil || len(raw.PeerURLs) == 0 {
			return nil // old k3s releases answer so when they have no quorum
		}
		m := Member{ID: id, Name: raw.Name, Learner: raw.IsLearner}
		if u, err := url.Parse(raw.PeerURLs[0]); err == nil {
			m.Address = u.Hostname()
		}
		m.Healthy = slices.Contains(answered, raw.PeerURLs[0])
		members = append(members, m)
	}
	return members
}
