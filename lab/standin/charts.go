//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const (
	chartLabel     = "helmcharts.helm.cattle.io/chart"
	hashKey        = "helmcharts.helm.cattle.io/configHash"
	chartFinalizer = "wrangler.cattle.io/on-helm-chart-remove"
	logKey         = "standin/log"
)

// chartSpec is that of a HelmChart or a HelmChartConfig.
type chartSpec struct {
	Chart, ChartContent, Version, ValuesContent, TargetNamespace, FailurePolicy string
	Bootstrap, CreateNamespace                                                  bool
	Set                                                                         object
}

// chart is a HelmChart with its HelmChartConfig, if it has one.
type chart struct {
	resource
	config chartSpec
}

func (c chart) in(api, kind, name string) string {
	return fmt.Sprintf("%s/namespaces/%s/%s/%s", api, c.Metadata.Namespace, kind, name)
}

func (c chart) job() string     { return "helm-install-" + c.Metadata.Name }
func (c chart) jobPath() string { return c.in("/apis/batch/v1", "jobs", c.job()) }
func (c chart) policy() string {
	return cmp.Or(c.config.FailurePolicy, c.Spec.FailurePolicy, "reinstall")
}

// installCharts is the Helm controller: a chart gets a Job, and a new one whenever the chart or its values change.
func (s *server) installCharts(ctx context.Context) error {
	if !s.leads(ctx) {
		return nil
	}
	charts, err := s.api.list(ctx, "/apis/helm.cattle.io/v1/helmcharts")
	for _, r := range charts {
		if r.Spec.Chart+r.Spec.ChartContent != "" {
			err = errors.Join(err, s.reconcileChart(ctx, chart{resource: r}))
		}
	}
	return err
}

func (s *server) reconcileChart(ctx context.Context, c chart) error {
	path := c.in("/apis/helm.cattle.io/v1", "helmcharts", c.Metadata.Name)
	if c.Metadata.DeletionTimestamp != nil {
		_, err := s.helm(ctx, c, "uninstall", "--ignore-not-found", c.Metadata.Name)
		return errors.Join(err, s.dropJob(ctx, c), s.api.patch(ctx, path, object{"metadata": object{"finalizers": nil}}))
	}
	if !slices.Contains(c.Metadata.Finalizers, chartFinalizer) {
		if err := s.api.patch(ctx, path, object{"metadata": object{"finalizers": []string{chartFinalizer}}}); err != nil {
			return err
		}
	}
	var config, job resource
	err := unless(http.StatusNotFound, s.api.get(ctx, c.in("/apis/helm.cattle.io/v1", "helmchartconfigs", c.Metadata.Name), &config))
	if err = errors.Join(err, unless(http.StatusNotFound, s.api.get(ctx, c.jobPath(), &job))); err != nil {
		return err
	}
	c.config = config.Spec.chartSpec
	switch hash := digest(fmt.Sprint(c.Spec.chartSpec, c.config)); job.Metadata.Annotations[hashKey] {
	case hash:
		return s.runJob(ctx, c, job)
	default:
		return s.replaceJob(ctx, c, hash)
	}
}

func (s *server) dropJob(ctx context.Context, c chart) error {
	return s.api.remove(ctx, c.jobPath()+"?propagationPolicy=Background")
}

// replaceJob is where the API refuses a chart over 1 MiB, and a name over 50 characters.
func (s *server) replaceJob(ctx context.Context, c chart, hash string) error {
	name, labels := c.Metadata.Name, object{chartLabel: c.Metadata.Name}
	put := func(api, kind, plural, name string, fields object) error {
		fields["apiVersion"], fields["kind"] = strings.TrimPrefix(strings.TrimPrefix(api, "/apis/"), "/api/"), kind
		fields["metadata"] = object{"name": name, "labels": labels, "annotations": object{hashKey: hash}}
		return s.api.apply(ctx, c.in(api, plural, name), fields)
	}
	if err := errors.Join(
		put("/api/v1", "ConfigMap", "configmaps", "chart-content-"+name, object{"data": object{name + ".tgz.base64": c.Spec.ChartContent}}),
		put("/api/v1", "Secret", "secrets", "chart-values-"+name, object{"data": object{
			"HelmChartValuesContent": []byte(c.Spec.ValuesContent), "HelmChartConfigValuesContent": []byte(c.config.ValuesContent),
		}}),
	); err != nil {
		return err
	}
	if err := s.dropJob(ctx, c); err != nil {
		return err
	}
	pod := object{"restartPolicy": "OnFailure", "containers": []object{{
		"name": "helm", "image": "klipper-helm",
		"env": []object{{"name": "CHART", "value": c.Spec.Chart}, {"name": "VERSION", "value": c.Spec.Version}, {"name": "FAILURE_POLICY", "value": c.policy()}},
		"securityContext": object{
			"runAsNonRoot": true, "allowPrivilegeEscalation": false, "capabilities": object{"drop": []string{"ALL"}}, "seccompProfile": object{"type": "RuntimeDefault"},
		},
	}}}
	if c.Spec.Bootstrap {
		pod["tolerations"] = []object{{"operator": "Exists"}}
	}
	return put("/apis/batch/v1", "Job", "jobs", c.job(), object{"spec": object{
		"backoffLimit": 1000, "template": object{"metadata": object{"labels": labels}, "spec": pod},
	}})
}

// runJob makes one attempt for the Job's pod, once that has a node. It does not back off as a kubelet does.
func (s *server) runJob(ctx context.Context, c chart, job resource) error {
	if len(job.Status.Conditions) > 0 {
		return nil
	}
	pods, err := s.api.list(ctx, "/api/v1/namespaces/"+c.Metadata.Namespace+"/pods?labelSelector=controller-uid%3D"+job.Metadata.UID)
	for _, pod := range pods {
		if pod.Spec.NodeName == "" || pod.Status.Phase == "Succeeded" || pod.Metadata.DeletionTimestamp != nil {
			continue
		}
		container, phase := object{"name": "helm", "image": "klipper-helm", "restartCount": 0}, "Succeeded"
		if earlier := pod.Status.ContainerStatuses; len(earlier) > 0 {
			container["restartCount"] = earlier[0].RestartCount + 1
		}
		said, failure := s.installRelease(ctx, c)
		if container["state"] = (object{"terminated": object{"exitCode": 0}, "waiting": nil}); failure != nil {
			container["state"], phase = object{"waiting": object{"reason": "CrashLoopBackOff"}}, "Running"
		}
		path := c.in("/api/v1", "pods", pod.Metadata.Name)
		err = errors.Join(err, s.api.patch(ctx, path, object{"metadata": object{"annotations": object{logKey: said}}}),
			s.api.patch(ctx, path+"/status", object{"status": object{"phase": phase, "containerStatuses": []object{container}}}))
	}
	return err
}
