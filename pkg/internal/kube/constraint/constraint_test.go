package constraint

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
)

func TestVersionsAreComparedAsFarAsTheyAreStated(t *testing.T) {
	t.Parallel()
	holds, fails, unknown := [2]bool{true, true}, [2]bool{false, true}, [2]bool{}
	for c, want := range map[[2]string][2]bool{
		{"v1.32.5-eks-1", ">= 1.32.4"}: holds, {"1.30", ">= 1.32.4"}: fails, {"1.33", ">=1.32.4"}: holds, {"1.32", ">= 1.32.4"}: unknown, {"1.32", ">= 1.32.0"}: holds,
		{"1.9.0", "> 1.10"}: fails, {"24.04.1", "24.04"}: holds, {"22.04", "!= 24.04"}: holds, {"6.8.0-1-aws", "< 6.8"}: fails,
		{"ubuntu", "ubuntu"}: holds, {"cos", "== ubuntu"}: fails, {"cos", ">= ubuntu"}: unknown, {"", "1"}: unknown, {"1.32", ">= 1.30 < 1.31"}: unknown,
	} {
		got, isKnown := compare(c[0], c[1])
		assert.Equal(t, want, [2]bool{got, isKnown}, c)
	}
}

func TestAConstraintOnNodesIsAboutThoseWithGPUs(t *testing.T) {
	t.Parallel()
	judge := func(name, value string, pools ...snapshot.Pool) Verdict {
		return Constraint{name, value}.Judge(cluster.Cluster{Snapshot: &snapshot.Snapshot{Header: snapshot.Header{Pools: pools}}})
	}
	system, unnamed := snapshot.Pool{OS: "Amazon Linux 2023.6"}, snapshot.Pool{OS: "Some Linux"}
	gpu := snapshot.Pool{OS: "Ubuntu 22.04.5 LTS", Kernel: "6.8.0-1021-aws", Labels: map[string]string{"nvidia.com/gpu.present": "true"}}
	holds := Verdict{IsKnown: true, IsSure: true}
	assert.Equal(t, holds, judge("OS.release.ID", "ubuntu", system, gpu))
	assert.Equal(t, holds, judge("OS.sysctl./proc/sys/kernel/osrelease", ">= 6.8", system, gpu))
	assert.Equal(t, holds, judge("NodeTopology.gpu-nodes.label", "!other", system, gpu))
	assert.Equal(t, Verdict{true, "a pool with GPUs has no label other", true}, judge("NodeTopology.gpu-nodes.label", "other=true", gpu))
	assert.Equal(t, Verdict{true, "a pool with GPUs has Ubuntu 22.04.5 LTS", true}, judge("OS.release.VERSION_ID", "24.04", system, gpu))
	assert.Equal(t, Verdict{true, "the nodes have only Amazon Linux 2023.6", false}, judge("OS.release.ID", "ubuntu", system))
	assert.False(t, judge("OS.release.ID", "ubuntu", unnamed).IsKnown)
	assert.False(t, judge("GPU.smi.driver", "580", gpu).IsKnown)
}
