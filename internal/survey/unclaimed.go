package survey

import "terraform-provider-cargoship/internal/record"

// UnclaimedPath is on the first controller from the start of a create until the CLI has taken its result.
const UnclaimedPath = record.Dir + "/unclaimed"

var _ = fact(`[ ! -e `+UnclaimedPath+` ] || section unclaimed`, func(h *Host, s sections) { _, h.Unclaimed = s["unclaimed"] })
