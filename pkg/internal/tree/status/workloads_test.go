package status

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

func TestAGateNamesWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	var job workload
	assert.Equal(t, "it has not finished", job.progress("Job"))
	job.Metadata.Annotations = map[string]string{application.WaitsForAnnotation: "ClusterPolicy gpus"}
	assert.Equal(t, "it waits for ClusterPolicy gpus", job.progress("Job"))
	job.Status.Conditions = []condition{{Type: "Complete", Status: "True"}}
	assert.Empty(t, job.progress("Job"))
}
