// Package httpserve is what every HTTP front end of a filesystem needs, once:
// sign-in, defence against web pages, TLS, gzip, limits, timeouts, shutdown,
// /healthz and /metrics. A [Server] wraps any handler, which learns who is
// calling from [vfs.FileSystem.CallerOf].
//
// # Who is served
//
// In a tree with no users, only a peer on a loopback address that names a
// loopback host, and it acts as the owner. In a tree with users, anyone who
// sends a user's password, by Basic auth or as a Bearer token. This is decided
// for each request, and decided again for those under way when the tree is
// reloaded: the context of one that would now be refused is cancelled.
//
// # Web pages
//
// A browser lends its place on the loopback interface, and its remembered
// passwords, to every page that it shows. So a request that a foreign page
// caused is refused unless that page's origin is allowed. That includes a GET,
// which can take a record from a stream.
//
// # Time
//
// No request has a deadline as a whole, so a stream may be followed for days.
// What is bounded is how long the client keeps the server waiting: for its
// header, for more of its body, or for room to send the response.
//
// # Metrics
//
// [Metrics] needs no server. It is made before the filesystem, which it observes.
package httpserve
