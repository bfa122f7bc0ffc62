package httpserve

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestASocketIsExpiredExactlyWhileItsDeadlineHasPassed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			var wanted, told time.Time
			d := deadline{tell: func(at time.Time) error { told = at; return nil }}
			defer d.end()
			for range 30 {
				seconds := time.Duration(rapid.IntRange(-2, 6).Draw(t, "seconds")) * time.Second
				switch rapid.IntRange(0, 3).Draw(t, "step") {
				case 0:
					time.Sleep(seconds)
				case 1:
					wanted = time.Time{}
					require.NoError(t, d.set(wanted))
				default:
					wanted = time.Now().Add(seconds)
					require.NoError(t, d.set(wanted))
				}
				synctest.Wait()
				d.mu.Lock()
				require.Equal(t, !wanted.IsZero() && !wanted.After(time.Now()), !told.IsZero())
				d.mu.Unlock()
			}
		})
	})
}
