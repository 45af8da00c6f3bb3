package survey

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Chart is how far the Helm controller of k3s or RKE2 has come with a HelmChart.
type Chart struct {
	// Managed is unset if there is no such HelmChart, or the controller leaves it alone.
	Managed bool
	// Namespace is that of its release.
	Namespace string
	// Aborts is set when a failed release is left as it is.
	Aborts bool
	// Job is the UID of its Job, once that and what it reads are those of the chart and values as they are now.
	Job string
	// Complete and GaveUp are the two ends of that Job.
	Complete, GaveUp bool
}

type chartPart struct {
	Kind     string
	Metadata metadata
	Spec     struct {
		Chart, ChartContent, Version, ValuesContent, TargetNamespace, FailurePolicy string

		Template struct {
			Spec struct {
				Containers []struct {
					Env []struct{ Name, Value string }
				}
			}
		}
	}
	Data   map[string]string
	Status struct{ Conditions conditions }
}

func (p chartPart) holds(text string) bool {
	return text == "" || slices.Contains(slices.Collect(maps.Values(p.Data)), text)
}

func (p chartPart) variable(name string) (value string) {
	for _, c := range p.Spec.Template.Spec.Containers {
		for _, v := range c.Env {
			if v.Name == name {
				value = v.Value
			}
		}
	}
	return value
}

// ParseChart reads a list of a HelmChart and whichever it has of a HelmChartConfig, a Job, and that Job's Secret and ConfigMap.
func ParseChart(text []byte) (Chart, error) {
	items, err := itemsOf[chartPart](text)
	if err != nil && len(bytes.TrimSpace(text)) > 0 {
		return Chart{}, err
	}
	parts := map[string]chartPart{}
	for _, p := range items {
		parts[p.Kind] = p
	}
	chart, config, job := parts["HelmChart"], parts["HelmChartConfig"], parts["Job"]
	_, unmanaged := chart.Metadata.Annotations["helmcharts.helm.cattle.io/unmanaged"]
	c := Chart{
		Managed: !unmanaged && chart.Spec.Chart+chart.Spec.ChartContent != "", Namespace: cmp.Or(chart.Spec.TargetNamespace, chart.Metadata.Namespace),
		Aborts: job.variable("FAILURE_POLICY") == "abort", Complete: job.Status.Conditions.hold("Complete"), GaveUp: job.Status.Conditions.hold("Failed"),
	}
	hasValues := func(p chartPart) bool {
		return parts["Secret"].holds(base64.StdEncoding.EncodeToString([]byte(p.Spec.ValuesContent)))
	}
	if hasValues(chart) && hasValues(config) && parts["ConfigMap"].holds(chart.Spec.ChartContent) &&
		job.variable("VERSION") == chart.Spec.Version && strings.HasSuffix(job.variable("CHART"), chart.Spec.Chart) {
		c.Job = job.Metadata.UID
	}
	return c, nil
}

// JobAttempts is how a Job's pod is doing.
type JobAttempts struct {
	Failures int
	// Waits says why it is not running, if that is known.
	Waits string
}

// ParseAttempts reads a list of pods, of which those of one Job count.
func ParseAttempts(text []byte, job string) (a JobAttempts, err error) {
	pods, err := itemsOf[struct {
		Metadata struct{ OwnerReferences []struct{ UID string } }
		Status   struct {
			Conditions        conditions
			ContainerStatuses []containerStatus
		}
	}](text)
	for _, pod := range pods {
		if !slices.Contains(pod.Metadata.OwnerReferences, struct{ UID string }{job}) {
			continue
		}
		for _, c := range pod.Status.Conditions {
			if c.Reason == "Unschedulable" {
				a.Waits = c.Message
			}
		}
		for _, c := range pod.Status.ContainerStatuses {
			a.Failures, a.Waits = a.Failures+c.RestartCount, c.State.Waiting.Reason
		}
	}
	return a, err
}

// Revision is one of a Helm release, as the Secret that Helm keeps it in.
type Revision struct {
	Secret string
	number int
	status string
	data   []byte
}

// FailedRevisions reads a list of a release's Secrets, and gives those that have failed since the last that did not, the latest first.
func FailedRevisions(text []byte) ([]Revision, error) {
	secrets, err := itemsOf[struct {
		Metadata metadata
		Data     struct{ Release []byte }
	}](text)
	var all []Revision
	for _, s := range secrets {
		number, _ := strconv.Atoi(s.Metadata.Labels["version"]) // Helm writes it
		all = append(all, Revision{s.Metadata.Name, number, s.Metadata.Labels["status"], s.Data.Release})
	}
	slices.SortFunc(all, func(a, b Revision) int { return b.number - a.number })
	if i := slices.IndexFunc(all, func(r Revision) bool { return r.status != "failed" }); i >= 0 {
		all = all[:i]
	}
	return all, err
}

// Description is Helm's word on why the revision failed, or empty if that cannot be read.
func (r Revision) Description() string {
	var release struct{ Info struct{ Description string } }
	if text, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(r.data))); err == nil {
		_ = json.NewDecoder(text).Decode(&release)
	}
	return release.Info.Description
}
