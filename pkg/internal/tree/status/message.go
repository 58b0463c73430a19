package status

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

var (
	// wrapping is what gRPC, Argo CD and kubectl put around a cause.
	wrapping = regexp.MustCompile("rpc error: code = \\w+ desc = |Manifest generation error \\(cached\\): |Failed to load target state: |" +
		"failed running helm: |failed to execute helm template command: |failed to get command args to log: |`(helm|kustomize) [^`]*` failed exit status \\d+: |" +
		`Use --debug flag to render out invalid YAML|error when \w+ "/[^"]*": |\. Retrying attempt #\d+ at \S+`)
	// afterthought is what the scheduler adds to its reasons.
	afterthought = regexp.MustCompile(`\.? (no new claims to deallocate|preemption:).*`)
	// quotedData starts an object or a patch that a message quotes.
	quotedData = regexp.MustCompile(`(?s)(\{|map\[).*`)
)

// tidy puts another program's message on one line, without its wrapping.
func tidy(message string) string {
	return strings.TrimRight(strings.Join(strings.Fields(wrapping.ReplaceAllString(message, "")), " "), ".")
}

// message leaves out what kubectl may quote of a Secret.
func (r result) message() string {
	if r.Kind == "Secret" {
		return tidy(quotedData.ReplaceAllString(r.Message, "(the rest may quote its data)"))
	}
	return tidy(r.Message)
}

// workloadsOf names where to look when Argo CD does not say which object is unhealthy.
func workloadsOf(app *liveApp) string {
	const most = 3
	var names []string
	for _, r := range app.Status.Resources {
		if slices.Contains([]string{"DaemonSet", "Deployment", "StatefulSet", "Job", "Pod"}, r.Kind) {
			names = append(names, r.Kind+" "+r.Name)
		}
	}
	if len(names) == 0 {
		return ""
	} else if len(names) > most {
		names = append(names[:most], "more")
	}
	return "; it holds " + strings.Join(names, ", ")
}

func namespaceFlag(namespace string) string {
	if namespace == "" {
		return ""
	}
	return " -n " + markup.Shell(namespace)
}

func (c *Cluster) describe(o Object) string {
	kind := strings.ToLower(o.Kind)
	if strings.Contains(o.Group, ".") {
		kind += "." + o.Group
	}
	return c.Kubectl(o.Namespace) + " describe " + markup.Shell(kind) + " " + markup.Shell(o.Name)
}
