package websocket

import (
	"context"
	"runtime/debug"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

const (
	opBatch       = "batch"
	opPing        = "ping"
	opRead        = "read"
	opReadBinary  = "read-binary"
	opWriteBinary = "write-binary"
)

// operation is what an op needs, and what it does. run fills in the reply.
type operation struct {
	run       func(c *conn, req *request, r *reply) error
	needsPath bool
	data      string // what it needs in data; empty if it takes none
	alone     bool   // it cannot be in a batch
}

var operations map[string]operation

func init() { // a batch refers back to the table, which an initializer may not
	operations = map[string]operation{
		opRead:        {run: (*conn).read, needsPath: true},
		opReadBinary:  {run: (*conn).readBinary, needsPath: true, alone: true},
		"write":       {run: (*conn).write, needsPath: true, data: "the content"},
		opWriteBinary: {run: (*conn).write, needsPath: true, alone: true},
		"stat":        {run: (*conn).stat, needsPath: true},
		"list":        {run: (*conn).list, needsPath: true},
		"mkdir":       {run: (*conn).mkdir, needsPath: true},
		"remove":      {run: (*conn).remove, needsPath: true},
		"rename":      {run: (*conn).rename, needsPath: true, data: "the new path"},
		"lock":        {run: (*conn).lock, needsPath: true},
		"unlock":      {run: (*conn).unlock, needsPath: true},
		"subscribe":   {run: (*conn).subscribe},
		"follow":      {run: (*conn).follow, needsPath: true},
		"unsubscribe": {run: (*conn).unsubscribe},
		opBatch:       {run: (*conn).batch, alone: true},
		opPing:        {run: func(_ *conn, _ *request, r *reply) error { r.op = "pong"; return nil }},
	}
}

// answer performs a request whose turn has come, and replies.
func (c *conn) answer(req *request) {
	if c.draining.Load() {
		req.spoil(errShutdown)
	}
	c.send(c.reads, c.perform(req))
}

func (c *conn) perform(req *request) (r *reply) {
	if c.work.Err() != nil {
		req.spoil(context.Cause(c.work))
	}
	if r = req.failure(req.fault); r.err != nil {
		return r
	}
	// This is not the goroutine that net/http guards, and a backend is anyone's code.
	defer func() {
		if fault := recover(); fault != nil {
			c.client.FileSystem().Config().Logger.Error("a request panicked", "op", req.Op, "path", req.Path, "panic", fault, "stack", string(debug.Stack()))
			r.err = vfs.Errorf(syscall.EIO, "the server failed while it did this; see its log")
		}
	}()
	r.err = operations[req.Op].run(c, req, r)
	return r
}

func (c *conn) read(req *request, r *reply) error       { return c.readAs(formText, req, r) }
func (c *conn) readBinary(req *request, r *reply) error { return c.readAs(formBinary, req, r) }

func (c *conn) readAs(form form, req *request, r *reply) error {
	path := req.Path
	if r.form = form; c.reads.Err() != nil {
		return context.Cause(c.reads) // which spares the provider a call for nobody
	}
	mount, size, err := c.source(path)
	if err == nil && mount.Kind == vfs.KindStream {
		return c.readStream(path, mount.Path, r)
	}
	if err == nil && mount.Kind != vfs.KindBlob {
		if err := c.makeRoom(req, r, size); err != nil {
			return err
		}
	}
	// Where source has failed this fails alike, and is seen by the observers.
	if r.data, err = c.client.View(c.reads, path); err != nil {
		return err
	}
	if mount == nil || mount.Kind != vfs.KindBlob {
		return c.backlog.hold(r, int64(len(r.data)))
	}
	c.blobs.saw(mount)
	if form == formText {
		if quoted := c.blobs.quoted(r.data); quoted != nil {
			r.form, r.data = formJSON, quoted
		}
	}
	return nil
}

// source gives the mount that a path leads to, and the size if it is a stored file.
func (c *conn) source(path string) (mount *vfs.MountEntry, size int64, err error) {
	if mount, err = c.client.MountOf(c.reads, path); err != nil || mount.Kind == vfs.KindBlob || mount.Kind == vfs.KindAPI || mount.Kind == vfs.KindStream {
		return mount, 0, err
	}
	// It may be a link, which MountOf does not follow.
	if path, err = c.client.RealPath(c.reads, path); err != nil {
		return nil, 0, err
	}
	if info, _ := c.client.Stat(c.reads, path); info.Content == vfs.ContentStored { // the read will report a failure
		size = info.Size
	}
	mount, err = c.client.MountOf(c.reads, path)
	return mount, size, err
}

func (c *conn) write(req *request, r *reply) (err error) {
	ctx, interrupt := context.WithCancel(c.work)
	defer interrupt()
	// A full stream may never have room, and a shutdown cannot wait for that.
	defer context.AfterFunc(c.waits, func() {
		if !c.draining.Load() {
			return
		}
		if info, err := c.client.Stat(ctx, req.Path); err == nil && info.Kind == vfs.KindStream {
			interrupt()
		}
	})()
	r.form = formText
	r.data, err = c.client.WriteFile(ctx, req.Path, req.payload, vfs.WriteOptions{Append: req.Append, Exclusive: req.Exclusive})
	if vfs.Code(err) == syscall.EINTR && c.draining.Load() {
		return vfs.Errorf(syscall.ESHUTDOWN, "the server is shutting down: %s", reasonOf(err))
	}
	return err
}

func (c *conn) mkdir(req *request, _ *reply) error {
	if req.Recursive {
		return c.client.MkdirAll(c.work, req.Path, 0o755)
	}
	return c.client.Mkdir(c.work, req.Path, 0o755)
}

func (c *conn) remove(req *request, _ *reply) error {
	return c.client.Remove(c.work, req.Path, vfs.RemoveOptions{Recursive: req.Recursive})
}

func (c *conn) rename(req *request, _ *reply) error {
	return c.client.Rename(c.work, req.Path, string(req.payload), vfs.RenameOptions{NoReplace: req.Exclusive})
}

func (c *conn) lock(req *request, _ *reply) error {
	err := c.locker.Lock(c.waits, req.Path, vfs.LockOptions{Shared: req.Shared, NoWait: req.NoWait})
	if err == nil || c.waits.Err() == nil {
		return err
	}
	if c.locker.Lock(c.work, req.Path, vfs.LockOptions{Shared: req.Shared, NoWait: true}) == nil {
		return nil
	}
	if c.reads.Err() != nil {
		c.endWork(errGone) // what the client sent after this counted on the lock
	}
	return context.Cause(c.waits)
}

func (c *conn) unlock(req *request, _ *reply) error {
	if !c.locker.Unlock(c.work, req.Path) {
		return invalid("this connection holds no lock there")
	}
	return nil
}
