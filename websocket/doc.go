// Package websocket serves a filesystem over one long-lived connection, on which
// a client reads, acts, holds locks and is told of changes.
//
// # Messages
//
// Each request is a JSON text message, and gets one reply:
//
//	{"op": "write", "id": 1, "path": "/chat/send", "data": {"text": "hi"}}
//	{"op": "write", "id": 1, "path": "/chat/send", "code": 200, "data": "sent"}
//
// A failure has "error" in words, "errno", and the HTTP status as "code". A bad
// message is a failure like any other, and the connection lives. Bytes that are
// not UTF-8 travel as "data_base64" in place of "data", or in a binary message
// after read-binary and write-binary. The other ops are read, stat, list, mkdir,
// remove, rename, lock, unlock, subscribe, follow, unsubscribe, batch and ping.
// docs/websocket.md in the repository is the reference.
//
// # Order
//
// Requests with an id run concurrently, up to a bound, and their replies come as
// they finish. Those without run and are answered in order. A ping waits for neither.
//
// # The end of a connection
//
// Its reads, waits and subscriptions end at once. The changes that it had asked
// for in whole messages are still made, and then its locks are freed. A record is
// handed over only when the client has just answered a ping, and goes back to its
// stream if it does not.
//
// # Who is served
//
// The caller is that of [vfs.FileSystem.CallerOf]. By itself a [Handler] turns
// foreign web pages away, but signs nobody in: it serves whoever can connect as
// the owner, or nobody if the tree has users. Package httpserve adds the rest.
package websocket
