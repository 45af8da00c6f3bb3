package step

import "slices"

// Effect is something that an apply does to a host, as policies read it.
type Effect string

// The effects.
const (
	EffectInstall       Effect = "install"
	EffectJoin          Effect = "join"
	EffectAdopt         Effect = "adopt"
	EffectUpgrade       Effect = "upgrade"
	EffectConfigure     Effect = "configure"
	EffectStart         Effect = "start"
	EffectSnapshot      Effect = "snapshot"
	EffectDrain         Effect = "drain"
	EffectRestart       Effect = "restart"
	EffectCommand       Effect = "command"
	EffectReboot        Effect = "reboot"
	EffectDeleteObjects Effect = "delete_objects"
	EffectDeleteNode    Effect = "delete_node"
	EffectWipe          Effect = "wipe"
	EffectRestore       Effect = "restore"
)

// Effects is a set of effects.
type Effects []Effect

// Has reports whether any of these is among them.
func (e Effects) Has(effects ...Effect) bool {
	return slices.ContainsFunc(e, func(one Effect) bool { return slices.Contains(effects, one) })
}

// Disrupts reports whether the host stops doing its work, for a while or for good.
func (e Effects) Disrupts() bool {
	return e.Interrupts() || e.Has(EffectDrain, EffectDeleteNode, EffectWipe, EffectRestore)
}

// Interrupts reports whether the engine may be down for a while.
func (e Effects) Interrupts() bool { return e.Has(EffectRestart, EffectCommand, EffectReboot) }

func (e Effects) with(effect Effect, applies bool) Effects {
	if applies {
		return append(e, effect)
	}
	return e
}
