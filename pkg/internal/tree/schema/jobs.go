package schema

import (
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // so that the answer does not depend on the zones that this machine has

	"github.com/robfig/cron/v3"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func jobRules() []rule {
	return []rule{
		enum[batch.CompletionMode]("NonIndexed", "Indexed"),
		enum[batch.PodReplacementPolicy]("TerminatingOrFailed", "Failed"),
		enum[batch.PodFailurePolicyAction]("FailJob", "FailIndex", "Ignore", "Count"),
		enum[batch.PodFailurePolicyOnExitCodesOperator]("In", "NotIn"),
		enum[batch.ConcurrencyPolicy]("Allow", "Forbid", "Replace"),
		on(nil, checkJob),
		on(fields{
			"parallelism": atLeast(0), "completions": atLeast(0), "activeDeadlineSeconds": atLeast(0), "backoffLimit": atLeast(0),
			"ttlSecondsAfterFinished": atLeast(0), "backoffLimitPerIndex": atLeast(0), "maxFailedIndexes": atLeast(0), "managedBy": domainPrefixedPath(),
		}, checkJobSpec),
		on(fields{"action": required()}, exactlyOne[batch.PodFailurePolicyRule]("onExitCodes", "onPodConditions")),
		on(fields{"operator": required(), "values": required()}, func(p at, codes *batch.PodFailurePolicyOnExitCodesRequirement) {
			p.child("values").refuseIf(!slices.IsSorted(codes.Values) || len(slices.Compact(slices.Clone(codes.Values))) < len(codes.Values), "must be in order, each once")
			p.child("values").refuseIf(codes.Operator == "In" && slices.Contains(codes.Values, 0), "cannot have 0 with the operator In")
		}),
		on[batch.SuccessPolicy](fields{"rules": required()}),
		on(nil, func(p at, job *batch.CronJob) {
			p.child("metadata", "name").refuseIf(len(job.Name) > 52, "cannot have more than 52 characters in a CronJob")
			forbid(p.child("spec", "jobTemplate", "spec"), &job.Spec.JobTemplate.Spec, "is generated for each Job", "selector")
		}),
		on[batch.CronJobSpec](fields{
			"schedule": required(text(schedule)), "timeZone": text(timeZone), "startingDeadlineSeconds": atLeast(0),
			"successfulJobsHistoryLimit": atLeast(0), "failedJobsHistoryLimit": atLeast(0),
		}),
	}
}

func checkJob(p at, job *batch.Job) {
	if ptr.Deref(job.Spec.ManualSelector, false) {
		checkSelects(p.child("spec"), job.Spec.Selector, &job.Spec.Template)
		return
	}
	p.child("metadata", "name").refuseIf(len(job.Name) > validation.LabelValueMaxLength, "cannot have more than 63 characters in a Job")
	if selector := job.Spec.Selector; selector != nil {
		for key := range selector.MatchLabels {
			p.child("spec", "selector").refuseIf(key != "job-name" && key != batch.JobNameLabel, "is generated, unless manualSelector is true")
		}
	}
}

func checkJobSpec(p at, spec *batch.JobSpec) {
	policy, restart := spec.Template.Spec.RestartPolicy, p.child("template", "spec", "restartPolicy")
	restart.refuseIf(policy == "" || policy == core.RestartPolicyAlways, "must be Never or OnFailure in a Job")
	if spec.PodFailurePolicy != nil {
		restart.refuseIf(policy == core.RestartPolicyOnFailure, "must be Never with a podFailurePolicy")
		p.child("podReplacementPolicy").refuseIf(ptr.Deref(spec.PodReplacementPolicy, "") == batch.TerminatingOrFailed, "must be Failed with a podFailurePolicy")
		containers := slices.Concat(spec.Template.Spec.Containers, spec.Template.Spec.InitContainers)
		for i, rule := range spec.PodFailurePolicy.Rules {
			p := p.child("podFailurePolicy", "rules").index(i)
			p.child("action").refuseIf(rule.Action == batch.PodFailurePolicyActionFailIndex && spec.BackoffLimitPerIndex == nil, "needs backoffLimitPerIndex")
			if codes := rule.OnExitCodes; codes != nil && codes.ContainerName != nil {
				p.child("onExitCodes", "containerName").refuseIf(
					!slices.ContainsFunc(containers, func(c core.Container) bool { return c.Name == *codes.ContainerName }), "names no container of the Pod")
			}
		}
	}
	if ptr.Deref(spec.CompletionMode, "") == batch.IndexedCompletion {
		// With neither, both are 1 in a Job, but not in a CronJob's template.
		p.child("completions").refuseIf(spec.Completions == nil && (spec.Parallelism != nil || p.Object.Kind == "CronJob"), "is required with completionMode: Indexed")
		p.child("maxFailedIndexes").refuseIf(spec.MaxFailedIndexes != nil && spec.BackoffLimitPerIndex == nil, "needs backoffLimitPerIndex")
	} else {
		forbid(p, spec, "needs completionMode: Indexed", "backoffLimitPerIndex", "maxFailedIndexes", "successPolicy")
	}
}

func schedule(text string) []string {
	if strings.Contains(text, "TZ") {
		return []string{"a time zone belongs in timeZone"}
	}
	if _, err := cron.ParseStandard(text); err != nil {
		return []string{err.Error()}
	}
	return nil
}

func timeZone(name string) []string {
	if _, err := time.LoadLocation(name); err != nil || name == "" || strings.EqualFold(name, "Local") {
		return []string{"it must name a time zone, such as Etc/UTC"}
	}
	return nil
}
