package step

// Withdraw is a Prepare that takes the hosts that have left out of this one's files and firewall.
type Withdraw struct{ Prepare }

func (Withdraw) Kind() Kind     { return "withdraw" }
func (Withdraw) Traits() Traits { return Traits{Local: true, Gives: GivesNothing} }
