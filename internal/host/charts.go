package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/wait"
)

const (
	// maxJobFailures allows for a chart that needs another's definitions. The kubelet takes five minutes over that many.
	maxJobFailures = 5
	maxRetries     = 2
	// jobSettles is longer than the engine takes to replace a Job once it has written what that reads.
	jobSettles = 2 * time.Second
)

// chartWait is the wait for one HelmChart.
type chartWait struct {
	leader *Machine
	chart  cluster.Object
	// job is the latest one, and completed when it was first seen to be complete.
	job       string
	completed time.Time
	retries   int
	// looked is set once a Job has been seen unfinished, so that any failure from then on is this run's.
	looked bool
	// why is Helm's word on the latest revision that failed.
	why string
}

// AwaitChart waits until Helm has installed a HelmChart as it is now. The error has what Helm said, if that may be shown.
func (c *Cluster) AwaitChart(ctx context.Context, chart cluster.Object, secret bool) error {
	if _, seen := c.installed.Load(chart); seen {
		return nil
	}
	w := &chartWait{leader: c.Leader, chart: chart}
	err := c.Await(ctx, w.look)
	if err == nil {
		c.installed.Store(chart, true)
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	said := fmt.Sprintf("Its log may quote a secret, and is not shown. To read it: kubectl -n %s logs job/%s", chart.Namespace, w.jobName())
	if !secret {
		said = strings.TrimSpace(w.why + "\n" + w.log(ctx))
	}
	return fmt.Errorf("Helm did not install %s: %w\n%s", chart, err, said) //nolint:staticcheck // Helm is a name
}

func (w *chartWait) jobName() string { return "helm-install-" + w.chart.Name }

func (w *chartWait) kube(ctx context.Context, namespace string, args ...string) ([]byte, error) {
	return w.leader.Output(ctx, "kube", append([]string{"--request-timeout=20s", "--namespace=" + namespace}, args...)...)
}

func (w *chartWait) look(ctx context.Context) error {
	name := w.chart.Name
	out, err := w.kube(ctx, w.chart.Namespace, "get", "--ignore-not-found", "--output=json", "helmcharts.helm.cattle.io/"+name,
		"helmchartconfigs.helm.cattle.io/"+name, "job/"+w.jobName(), "secret/chart-values-"+name, "configmap/chart-content-"+name)
	if err != nil {
		return err
	}
	state, err := survey.ParseChart(out)
	switch {
	case err != nil, !state.Managed:
		return err
	case state.Job == "":
		return errors.New("the engine has made no Job for it. See kubectl describe helmchart")
	case state.Job != w.job:
		w.job, w.completed = state.Job, time.Time{}
	}
	if state.Complete {
		if w.completed = cmp.Or(w.completed, time.Now()); time.Since(w.completed) < jobSettles {
			return errors.New("its Job has only just finished")
		}
	}
	return w.judge(ctx, state)
}

// judge goes by the release as well as the Job, which some policies let succeed whatever Helm does.
func (w *chartWait) judge(ctx context.Context, state survey.Chart) error {
	attempts, err := w.attempts(ctx)
	if err != nil {
		return err
	}
	var failed []survey.Revision
	if state.Complete || state.GaveUp || attempts.Failures > 0 {
		if failed, err = w.failedRevisions(ctx, state.Namespace); err != nil {
			return err
		}
	}
	stuck, spent := len(failed) > 0 && (state.Aborts || state.Complete), state.GaveUp || attempts.Failures >= maxJobFailures
	earlier := !w.looked
	switch w.looked = true; {
	case state.Complete && !stuck:
		return nil
	case stuck && w.retries < maxRetries, spent && earlier:
		return w.retry(ctx, state.Namespace, failed)
	case stuck, spent:
		return wait.Final(errors.New("its Job keeps failing"))
	}
	return fmt.Errorf("its Job has not finished (%s)", cmp.Or(attempts.Waits, "running"))
}

func (w *chartWait) attempts(ctx context.Context) (survey.JobAttempts, error) {
	out, err := w.kube(ctx, w.chart.Namespace, "get", "pods", "--output=json", "--selector=job-name="+w.jobName())
	if err != nil {
		return survey.JobAttempts{}, err
	}
	return survey.ParseAttempts(out, w.job)
}

func (w *chartWait) failedRevisions(ctx context.Context, namespace string) ([]survey.Revision, error) {
	out, err := w.kube(ctx, namespace, "get", "secrets", "--output=json", "--selector=owner=helm,status!=superseded,name="+w.chart.Name)
	if err != nil {
		return nil, err
	}
	failed, err := survey.FailedRevisions(out)
	if len(failed) > 0 {
		w.why = failed[0].Description()
	}
	return failed, err
}

// retry drops Helm's record of the revisions that failed, and no object of theirs. The Job
// that the engine makes anew then upgrades the release from the last one that worked.
func (w *chartWait) retry(ctx context.Context, namespace string, failed []survey.Revision) error {
	w.retries++
	if secrets := collection.Map(failed, func(r survey.Revision) string { return "secret/" + r.Secret }); len(secrets) > 0 {
		if _, err := w.kube(ctx, namespace, append([]string{"delete", "--ignore-not-found"}, secrets...)...); err != nil {
			return err
		}
	}
	_, err := w.kube(ctx, w.chart.Namespace, "delete", "--ignore-not-found", "job/"+w.jobName())
	return cmp.Or(err, errors.New("its Job failed, and is being tried again"))
}

// log is the end of the Job's, without the trace of its script.
func (w *chartWait) log(ctx context.Context) string {
	out, _ := w.kube(ctx, w.chart.Namespace, "logs", "--tail=60", "job/"+w.jobName()) // a pod that never started has none
	said := slices.DeleteFunc(lines(string(out)), func(line string) bool { return strings.HasPrefix(line, "+") })
	return strings.Join(said[max(0, len(said)-8):], "\n")
}
