//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"
)

// watchPods acts on this node's pods until the watch ends. Each new watch starts with the pods that exist.
func (n *node) watchPods(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 40*time.Second)
	defer cancel()
	body, err := n.api.open(ctx, http.MethodGet, "/api/v1/pods?watch=1&timeoutSeconds=30&fieldSelector=spec.nodeName%3D"+n.name, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	for events := json.NewDecoder(body); ; {
		var event struct {
			Type   string
			Object resource
		}
		if err := events.Decode(&event); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if event.Type == "ADDED" || event.Type == "MODIFIED" {
			if err := unless(http.StatusNotFound, n.syncPod(ctx, event.Object)); err != nil {
				return err
			}
		}
	}
}

// syncPod runs a pod until it is deleted, except that a Job's pod succeeds at once.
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
	if settled {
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
