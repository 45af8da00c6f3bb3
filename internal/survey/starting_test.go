package survey

import "testing"

func TestOnlyAnEngineThatHasComeUpIsAsItWas(t *testing.T) {
	controller := func(active, starting, serves bool) *Host {
		return &Host{Engine: Engine{
			Controller: true, Joined: true, Datastore: Etcd, APIReady: serves, EtcdHealthy: serves,
			Services: []Service{{Name: "engine", Enabled: true, Active: active, Starting: starting}},
		}}
	}
	starting, waiting, serving, stopped := controller(false, true, false), controller(true, false, false), controller(true, false, true), controller(false, false, false)
	for name, c := range map[string]struct {
		was, now *Host
		moved    bool
	}{
		"its unit has started": {starting, serving, false}, "its pods have started": {waiting, serving, false},
		"it has given up": {starting, stopped, true}, "someone has started it": {stopped, serving, true}, "it has gone down": {serving, waiting, true},
	} {
		was := FingerprintOf(c.was, nil)
		if moved := was.Moved(FingerprintOf(Observation{Host: c.now}.Rewound(was).Host, nil)); (moved != "") != c.moved {
			t.Errorf("%s: %q has moved", name, moved)
		}
	}
}
