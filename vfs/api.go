package vfs

import (
	"context"
	"io/fs"
	"syscall"

	"golang.org/x/sync/semaphore"
)

var apiKind = kind{mode: 0o444, content: ContentSnapshot, check: checkAPI, build: buildAPI}

// api is a file whose reads and writes are provider calls.
type api struct {
	endpoint
	stamper
	schema lazySchema
}

func checkAPI(c *entryCheck) {
	c.needProvider()
	isJSON := c.WriteParams == "" || c.WriteParams == WriteJSON
	switch {
	case c.Read == "" && c.Write == "":
		c.fail("", "an api file needs an action; set read, write or both")
	case !isJSON && c.WriteParams != WriteRaw && c.WriteParams != WriteBase64:
		c.fail("writeParams", "%q is not a form of payload; use json, raw or base64", c.WriteParams)
	}
	if c.Flush != (Flush{}) && c.WriteParams != WriteRaw {
		c.fail("flush", `flush applies only to raw files; set writeParams to "raw"`)
	}
	if c.Flush.Bytes < 0 || c.Flush.Delay < 0 {
		c.fail("flush", "the bytes and the delay of flush must not be negative")
	}
	if len(c.InputSchema) == 0 {
		return
	}
	if !isJSON {
		c.fail("inputSchema", "inputSchema applies only to JSON payloads; use schema for free-form help")
	}
	err, seen := c.draft.schemas[string(c.InputSchema)]
	if !seen {
		_, err = compileSchema(c.InputSchema)
		c.draft.schemas[string(c.InputSchema)] = err
	}
	if err != nil {
		c.fail("inputSchema", "this is not a usable JSON Schema: %v", err)
	}
}

func buildAPI(b builder, m *mount, previous node) (node, error) {
	a := &api{endpoint: b.endpoint(m), stamper: stamper{cache: b.fs.cache}}
	if old, ok := previous.(*api); ok && old.queue != nil && m.entry.Serial {
		a.queue = old.queue
	} else if m.entry.Serial {
		a.queue = semaphore.NewWeighted(int64(b.fs.config.SerialQueue))
	}
	return a, nil
}

// ownRead reports whether the file has a read action that is safe to run.
func (e *MountEntry) ownRead() bool { return e.Read != "" && e.Read != e.Write }

// showsResults reports whether it is an action file.
func (e *MountEntry) showsResults() bool {
	return e.Kind == KindAPI && e.Write != "" && (e.Writeback || !e.ownRead())
}

func (a *api) view(ctx context.Context, c Client, at place) ([]byte, error) {
	data, _, err := a.digested(ctx, c, at)
	return data, err
}

func (a *api) digested(ctx context.Context, c Client, at place) (data []byte, digest uint64, err error) {
	entry := at.mount.entry
	if entry.showsResults() {
		if last := a.fs.results.find(c, at.path); last != nil {
			return last.content(), 0, nil
		}
		if !entry.ownRead() || c.who.limited && !c.permits(at, profileRead) {
			return c.usage(at), 0, nil
		}
	}
	if entry.CacheTTL == 0 {
		return a.read(ctx, c, at)
	}
	if hit, ok := a.cache.get(at, a.provider); ok {
		return hit.data, hit.digest, nil
	}
	loaded, err := a.cache.fill(ctx, at, a.provider, entry.CacheTTL, func(ctx context.Context) (answer, error) {
		data, digest, err := a.read(ctx, c, at)
		return answer{data: data, digest: digest, size: cap(data)}, err
	})
	return loaded.data, loaded.digest, err
}

func (a *api) read(ctx context.Context, c Client, at place) (data []byte, digest uint64, err error) {
	if data, err = a.fetch(ctx, c, at, IntentRead); err == nil {
		digest = a.saw(at, data)
	}
	return data, digest, err
}

func (a *api) open(_ context.Context, c Client, at place, _ int, _ fs.FileMode) (file, error) {
	return a.openAction(c, at)
}

func (a *api) openAction(c Client, at place) (*actionFile, error) {
	f := newActionFile(a, c, at)
	// A shell cannot see an error from close, so it must learn of an outage here.
	if err := a.health(); err != nil {
		if !finalCode(Code(err)) {
			err = Errorf(syscall.EHOSTDOWN, "%s", reasonOf(err))
		}
		return nil, f.refuse(err)
	}
	return f, nil
}
