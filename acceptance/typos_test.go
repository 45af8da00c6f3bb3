//go:build lab

package acceptance

import (
	"regexp"
	"testing"
)

// fate is how a typo is stopped.
type fate int

const (
	atPlan fate = iota
	// beforeRestart is by the engine's own validator, at apply.
	beforeRestart
	takenBack
)

type typo struct {
	config string
	fate   fate
	// says is in the error, and after a restart in its first line.
	says string
}

var kubeadmTypos = []typo{
	{"kubelet: {maxPods: lots}", atPlan, "maxPods must be a whole number"},
	{"kubelet: {maxpods: 100}", atPlan, `nearest is "maxPods"`},
	{"kubelet: {max-pods: 100}", atPlan, `nearest is "maxPods"`},
	{"maxPods: 100", atPlan, `"maxPods" is not a known key`},
	{"apiserver: {certSANs: [a.test]}", atPlan, `nearest is "apiServer"`},
	{"apiServer: {certSANs: a.test}", atPlan, "certSANs must be a list"},
	{"apiServer: {extraArgs: {event-ttl: 2h}}", atPlan, "extraArgs must be a list"},
	{"apiServer: {extraArgs: [event-ttl=2h]}", atPlan, "must be a mapping"},
	{"apiServer: {extraArgs: [{name: --event-ttl, value: 2h}]}", atPlan, "without dashes"},
	{"kubelet: {shutdownGracePeriod: 30}", atPlan, "must be a duration"},
	{"kubelet: {serializeImagePulls: flase}", atPlan, "must be true or false"},
	{"kubelet: {evictionHard: memory.available<100Mi}", atPlan, "must be a mapping"},
	{"featureGates: {NoSuchGate: true}", beforeRestart, "NoSuchGate"},
	{"apiServer: {certSANs: [not a name]}", beforeRestart, "certSANs"},
	{"apiServer: {extraArgs: [{name: event-tll, value: 2h}]}", takenBack, "unknown flag: --event-tll"},
	{"apiServer: {extraArgs: [{name: event-ttl, value: 2 hours}]}", takenBack, "invalid argument"},
	{"scheduler: {extraArgs: [{name: leader-elekt, value: false}]}", takenBack, "unknown flag: --leader-elekt"},
	{"etcd: {local: {extraArgs: [{name: quota-backend-byte, value: 1000000000}]}}", takenBack, "quota-backend-byte"},
	{"kubelet: {cpuManagerPolicy: statik}", takenBack, "statik"},
	{"kubelet: {evictionHard: {memory.availible: 100Mi}}", takenBack, "memory.availible"},
}

var rancherTypos = []typo{
	{"kubelet-args: [max-pods=100]", atPlan, `nearest is "kubelet-arg"`},
	{"kubelet_arg: [max-pods=100]", atPlan, `nearest is "kubelet-arg"`},
	{"kubeletArg: [max-pods=100]", atPlan, `nearest is "kubelet-arg"`},
	{"kubelet-arg: {max-pods: 100}", atPlan, "not a mapping"},
	{"kube-api-server-arg: [event-ttl=2h]", atPlan, `nearest is "kube-apiserver-arg"`},
	{"tls-sans: [a.test]", atPlan, `nearest is "tls-san"`},
	{"disabled: [traefik]", atPlan, `nearest is "disable"`},
	{"node-labels: [a=b]", atPlan, `nearest is "node-label"`},
	{"--debug: true", atPlan, `nearest is "debug"`},
	{"etcd-snapshot-retension: 3", atPlan, `nearest is "etcd-snapshot-retention"`},
	{"etcd-snapshot-retention: three", atPlan, "must be a whole number"},
	{"etcd-snapshot-compress: ture", atPlan, "must be true or false"},
	{"etcd-s3-timeout: 30", atPlan, "must be a duration"},
	{"protect-kernel-defaults: enabled", atPlan, "must be true or false"},
	{"kube-apiserver-arg: [event-tll=2h]", takenBack, "event-tll"},
	{"kube-apiserver-arg: [event-ttl=2 hours]", takenBack, "invalid argument"},
	{"kube-scheduler-arg: [leader-elekt=false]", takenBack, "leader-elekt"},
	{"kube-controller-manager-arg: [node-monitor-period=5]", takenBack, "node-monitor-period"},
	{"etcd-arg: [quota-backend-byte=1000000000]", takenBack, "quota-backend-byte"},
	{"kubelet-arg: [max-pod=100]", takenBack, "max-pod"},
}

func TestTyposAreRefusedOrTakenBack(t *testing.T) {
	t.Parallel()
	soakOnly(t)
	for _, e := range engines {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			y, typos := newPair(t, e, "typos"), rancherTypos
			if y.isKubeadm() {
				typos = kubeadmTypos
			}
			for _, typo := range typos {
				t.Run(typo.config, func(t *testing.T) { y.survives(t, typo) })
			}
			y.whole(t)
		})
	}
}

func (y *years) survives(t *testing.T, typo typo) {
	c := y.applied.with(t, func(c *config) { c.Cluster.EngineConfig = typo.config })
	switch says := regexp.QuoteMeta(typo.says); typo.fate {
	case atPlan:
		y.ws.tryPlan(t, c).mustRefuse(t, says)
		return
	case beforeRestart:
		y.restarts(t, 0, y.members, func() { y.ws.tryApply(t, c).mustRefuse(t, says) })
	case takenBack:
		y.restarts(t, 0, []string{"w1"}, func() { y.ws.tryApply(t, c).mustRefuse(t, "Host c1: .*"+says+".* The change was taken back") })
	}
	y.serves(t)
	y.settled(t)
}
