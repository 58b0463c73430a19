// Package criteria describes the kind of cluster that a recipe is for.
package criteria

import (
	"iter"
	"strconv"
)

// Any is the value of a criterion that is not set.
const Any = "any"

// Criteria select overlays, and decide which validations apply.
type Criteria struct {
	Service     string `yaml:"service,omitempty" doc:"The Kubernetes service, such as eks."`
	Accelerator string `yaml:"accelerator,omitempty" doc:"The GPU, such as h100."`
	Intent      string `yaml:"intent,omitempty" doc:"The workload, such as training."`
	OS          string `yaml:"os,omitempty" doc:"The nodes' operating system, such as ubuntu."`
	Platform    string `yaml:"platform,omitempty" doc:"The platform on top, such as kubeflow."`
	Nodes       int    `yaml:"nodes,omitempty" doc:"The number of GPU nodes."`
}

// Words yields the name and the address of each criterion but Nodes.
func (c *Criteria) Words() iter.Seq2[string, *string] {
	return func(yield func(string, *string) bool) {
		_ = yield("service", &c.Service) && yield("accelerator", &c.Accelerator) && yield("intent", &c.Intent) &&
			yield("os", &c.OS) && yield("platform", &c.Platform)
	}
}

// Specific returns the criteria that are set, by name.
func (c *Criteria) Specific() map[string]string {
	specific := map[string]string{}
	for name, value := range c.Words() {
		if *value != "" && *value != Any {
			specific[name] = *value
		}
	}
	if c.Nodes != 0 {
		specific["nodes"] = strconv.Itoa(c.Nodes)
	}
	return specific
}
