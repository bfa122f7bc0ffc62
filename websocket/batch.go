package websocket

import (
	"slices"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

var errSkipped = vfs.Errorf(syscall.ECANCELED, "not done, since an earlier op failed")

// batch performs its ops in order. It fails if any of them does, so that a client
// that looks no further than the reply does not miss a failed action.
func (c *conn) batch(req *request, r *reply) error {
	limit := c.client.FileSystem().Config().Limits.Response
	r.results = make([]*reply, 0, len(req.batch))
	var skip error
	var size int64
	for _, op := range req.batch {
		op.batched = true
		result := c.perform(op.spoil(skip))
		r.results, r.held = append(r.results, result), r.held+result.held
		if result.settle != nil {
			r.settle = r.settleResults
		}
		switch size += int64(len(result.data)); {
		case skip != nil || result.err == nil && size <= limit:
		case result.err == nil:
			skip = vfs.Errorf(syscall.EFBIG, "not done, since the results before it are past the limit of %d bytes; send it again", limit)
		case req.StopOnError || op.Op == "lock": // the rest counted on the lock
			skip = errSkipped
		}
	}
	first := slices.IndexFunc(r.results, func(result *reply) bool { return result.err != nil })
	if first < 0 {
		return nil
	}
	cause := r.results[first].err
	return vfs.Errorf(vfs.Code(cause), "op %d of %d failed: %s (see results for those that were done)", first+1, len(r.results), reasonOf(cause))
}

// settleResults goes backwards, so that records return to a stream in their order.
func (r *reply) settleResults(sent bool) {
	for _, result := range slices.Backward(r.results) {
		if result.settle != nil {
			result.settle(sent)
		}
	}
}
