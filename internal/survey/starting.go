package survey

import "slices"

// Starting is how far an engine had come up.
type Starting struct {
	Units []string `json:"units,omitempty"`
	API   bool     `json:"api,omitempty"`
	Etcd  bool     `json:"etcd,omitempty"`
}

// startingOf is nil unless a unit of the engine is starting, or a controller does not serve yet.
func startingOf(h *Host) *Starting {
	s := Starting{API: h.Engine.APIReady, Etcd: h.Engine.EtcdHealthy}
	for _, service := range h.Engine.Services {
		if service.Starting {
			s.Units = append(s.Units, service.Name)
		}
	}
	if e := h.Engine; s.Units == nil && (!e.Controller || !e.Joined || e.APIReady && (e.EtcdHealthy || e.Datastore != Etcd)) {
		return nil
	}
	return &s
}

// Rewound is o as it was when its fingerprint was taken, if the engine has been coming up since.
// A plan that is made again then has the same steps, and the run leaves out those that it no longer needs.
func (o Observation) Rewound(was Fingerprint) Observation {
	if was.Starting == nil || o.Host == nil {
		return o
	}
	o.Host = new(*o.Host)
	e := &o.Host.Engine
	e.APIReady, e.EtcdHealthy, e.Services = e.APIReady && was.Starting.API, e.EtcdHealthy && was.Starting.Etcd, slices.Clone(e.Services)
	for i, s := range e.Services {
		if s.Active && slices.Contains(was.Starting.Units, s.Name) {
			e.Services[i].Active, e.Services[i].Starting = false, true
		}
	}
	if was.Node == "" { // no controller could be asked
		o.Cluster = nil
	}
	return o
}
