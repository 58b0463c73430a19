package status

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestHowAWaitEnds(t *testing.T) {
	// Each letter is the answer for one interval, and the last one stays: Progressing, Done, 401, 403, Login fails, Outage, Silence.
	const s = time.Second
	for _, c := range []struct {
		answers        string
		timeout, takes time.Duration
		want           string
	}{
		{"P1133OD", 0, 12 * s, "done"},
		{"P3333333333P3333333333O3333333333D", 0, 66 * s, "done"},
		{"1", time.Hour, 0, "Unauthorized"},
		{"3", 0, 0, "Forbidden"},
		{"P1", 0, 32 * s, "Unauthorized"},
		{"PL", time.Hour, 32 * s, "the login failed"},
		{"PLLD", 0, 6 * s, "done"},
		{"P3", time.Hour, 32 * s, "Forbidden"},
		{"P3", 5 * s, 5 * s, "Forbidden"},
		{"PO", 61 * s, 61 * s, "outage"},
		{"POS", 9 * s, 9 * s, "outage"},
		{"P", 7 * s, 7 * s, "not done"},
		{"P", time.Millisecond, time.Millisecond, "not done"},
		{"PS", 3 * s, 3 * s, "this is the state of 3s ago"},
		{"S", 3 * s, 3 * s, "no answer within the --timeout of 3s"},
		{"S", time.Millisecond, pollInterval, "no answer within the --timeout of 1ms"},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			report, err := watch{timeout: c.timeout, progress: func(string) {}, look: func(ctx context.Context, _ bool) (Report, error) {
				answer := c.answers[min(int(time.Since(start)/pollInterval), len(c.answers)-1)]
				if answer == 'S' {
					<-ctx.Done()
				}
				return Report{Done: answer == 'D'}, map[byte]error{
					'1': apierrors.NewUnauthorized("Unauthorized"), 'L': apiclient.ErrLogin, 'O': errors.New("outage"), 'S': ctx.Err(),
					'3': &apierrors.StatusError{ErrStatus: metav1.Status{Reason: metav1.StatusReasonForbidden, Message: "Forbidden"}},
				}[answer]
			}}.run(t.Context())
			assert.Equal(t, c.takes, time.Since(start), c)
			assert.Equal(t, c.want == "done", report.Done, c)
			switch {
			case c.want == "done" || c.want == "not done":
				require.NoError(t, err, c)
			case c.answers == "PS":
				assert.Equal(t, []string{c.want + ", since the last look had no answer yet"}, report.Warnings)
				require.NoError(t, err, c)
			default:
				assert.ErrorContains(t, err, c.want, c)
			}
		})
	}
}

func TestTheTimeoutDoesNotUndoARolloutThatIsDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		looks := 0
		report, err := watch{timeout: time.Minute, progress: func(string) {}, look: func(ctx context.Context, _ bool) (Report, error) {
			if looks++; looks > 2 {
				<-ctx.Done()
			}
			return Report{Done: looks == 2}, ctx.Err()
		}}.run(t.Context())
		require.NoError(t, err)
		assert.True(t, report.Done)
	})
}
