// Package webdav serves a [vfs.FileSystem] over WebDAV.
package webdav

import (
	"net/http"

	"github.com/skills-fs/skills-fs/vfs"
)

// Options configures a [Handler]. The zero value is right for most uses.
type Options struct {
	// Prefix is the URL path at which the root of the tree is served, such as "/dav".
	Prefix string
}

// Handler serves a tree over WebDAV.
type Handler struct{}

// New returns a handler for fs. Close it when it is no longer served.
func New(fs *vfs.FileSystem, opts Options) *Handler { return &Handler{} }

func (h *Handler) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "not implemented", http.StatusNotImplemented)
}

// Close releases the handler's locks. It leaves the filesystem open.
func (h *Handler) Close() {}
