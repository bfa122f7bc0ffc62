// Package webdav serves a [vfs.FileSystem] over WebDAV (RFC 4918, classes 1 and
// 2), and so to any HTTP client: GET reads a file, PUT performs an action, and
// POST performs it and returns its result.
//
// The handler signs nobody in. It serves the caller that [vfs.WithCaller] put in
// the request's context, else the tree's owner, and refuses a request without
// one if the tree has users. Module httpserve adds sign-in, TLS and the checks
// of Host and Origin that a listening port needs.
//
// # Looking never acts
//
// HEAD and PROPFIND run no read action, so they cannot know the size or the ETag
// of a file that a provider makes. WebDAV has no links: a link appears as what
// it leads to. Listings leave out what a client that copies everything must not
// fetch, namely a stream, and a link back to a folder on the way. Both can still
// be asked for by name.
//
// # State
//
// Locks and stored properties live in the handler's memory. A lock is also a
// lock of the filesystem, which the other front ends see, and theirs hold back
// WebDAV's writers. Stored properties and the results of actions belong to the
// user, whichever connection carries the request.
package webdav
