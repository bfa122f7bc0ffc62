package vfs_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestObserversHearEachOperation(t *testing.T) {
	bubble(t, "before it returns", func(t *testing.T) {
		var heard []string
		observer := vfs.ObserverFunc(func(op vfs.Operation) {
			heard = append(heard, fmt.Sprintf("%s %s %s %s %v %d %v", op.Op, op.Path, op.Kind, op.Action, op.Duration, vfs.Code(op.Err), op.Refused))
		})
		r := rigWith(t, vfs.Config{Observers: []vfs.Observer{observer}}, actionAt("/send"), queryAt("/get"))
		hears := func(want ...string) { t.Helper(); assert.Equal(t, want, heard); heard = nil }
		r.does(func(context.Context, vfs.Request) ([]byte, error) { time.Sleep(time.Second); return nil, nil })
		r.write("/send", "{}")
		hears("action /send api do 1s 0 false", "write /send api  1s 0 false")
		r.text("/get")
		hears("fetch /get api get 1s 0 false", "read /get api  1s 0 false")
		require.Error(t, r.statErr("/none"))
		require.Len(t, heard, 1)
		assert.Contains(t, heard[0], "false")
	})
}

func TestOnlyTheFilesystemRefuses(t *testing.T) {
	bubble(t, "and says so once", func(t *testing.T) {
		var refusals atomic.Int32
		r := rigWith(t, vfs.Config{Observers: []vfs.Observer{vfs.ObserverFunc(func(op vfs.Operation) {
			if op.Refused {
				refusals.Add(1)
			}
		})}}, actionAt("/send"), queryAt("/get"))
		r.failsWith(vfs.Errorf(syscall.EACCES, "the provider's word"))
		require.Error(t, r.put("/send", "{}{}"))
		require.Error(t, r.readErr("/get"))
		assert.Zero(t, refusals.Swap(0))

		h := r.writer("/send")
		for _, err := range []error{r.put("/get", "{}"), r.put("/sned", "{}"), push(bg, h, "x"), h.Close(bg)} {
			require.Error(t, err)
		}
		assert.EqualValues(t, 3, refusals.Swap(0))

		gate, batch := r.stalls(), r.beginWrite("/send", "{}{}")
		stopping := begin(r.fs.Shutdown)
		close(gate)
		r.fails(syscall.ESHUTDOWN, batch.wait(), "action 2 of 2")
		require.NoError(t, stopping.wait())
		assert.EqualValues(t, 1, refusals.Load())
	})
}
