package vfs

// Err returns the failure of the handle's last action, or nil. It is how a front
// end learns, without committing, that a log's delayed action has failed.
func (h *Handle) Err() error {
	if a, ok := h.file.(*actionFile); ok {
		if r := a.last.Load(); r != nil {
			return r.err
		}
	}
	return nil
}
