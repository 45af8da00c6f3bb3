//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"time"
)

func (n *node) watchPods(ctx context.Context) error {
	return n.api.watch(ctx, "/api/v1/pods?fieldSelector=spec.nodeName%3D"+n.name, func(pod resource) error {
		return unless(http.StatusNotFound, n.syncPod(ctx, pod))
	})
}

// serveLogs is the kubelet's port. A pod's log is what a server has put in an annotation.
func (n *node) serveLogs() error {
	mux := http.NewServeMux()
	mux.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		var pod resource
		if err := n.api.get(r.Context(), "/api/v1/namespaces/"+r.PathValue("namespace")+"/pods/"+r.PathValue("pod"), &pod); err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
		}
		fmt.Fprint(w, pod.Metadata.Annotations[logKey])
	})
	leaf := n.data("agent/client-kubelet")
	return (&http.Server{Addr: ":10250", Handler: mux, ErrorLog: log.New(io.Discard, "", 0)}).ListenAndServeTLS(leaf+".crt", leaf+".key")
}

// syncPod runs a pod until it is deleted, except that a Job's pod succeeds at once. A server runs those of Helm.
func (n *node) syncPod(ctx context.Context, pod resource) error {
	meta := pod.Metadata
	path := "/api/v1/namespaces/" + meta.Namespace + "/pods/" + meta.Name
	if meta.DeletionTimestamp != nil {
		return n.api.do(ctx, http.MethodDelete, path, object{"gracePeriodSeconds": 0, "preconditions": object{"uid": meta.UID}}, nil)
	}
	settled := pod.Status.Phase != "Pending"
	for _, c := range pod.Status.Conditions {
		// The node controller marks pods unready while their node is away.
		if c.Type == "Ready" && c.Status != "True" && pod.Status.Phase == "Running" {
			settled = false
		}
	}
	if settled || meta.Labels[chartLabel] != "" {
		return nil
	}
	now := time.Now().UTC().Format(time.RFC3339)
	phase, ready, state := "Running", "True", object{"running": object{"startedAt": now}}
	if len(meta.OwnerReferences) > 0 && meta.OwnerReferences[0].Kind == "Job" {
		phase, ready, state = "Succeeded", "False", object{"terminated": object{"exitCode": 0, "reason": "Completed", "finishedAt": now}}
	}
	var containers, conditions []object
	for _, c := range pod.Spec.Containers {
		containers = append(containers, object{"name": c.Name, "image": c.Image, "ready": ready == "True", "state": state})
	}
	for kind, status := range map[string]string{"Initialized": "True", "ContainersReady": ready, "Ready": ready} {
		conditions = append(conditions, object{"type": kind, "status": status, "lastTransitionTime": now})
	}
	return n.api.patch(ctx, path+"/status", object{"status": object{
		"phase": phase, "hostIP": n.ip, "startTime": now, "conditions": conditions, "containerStatuses": containers,
	}})
}
