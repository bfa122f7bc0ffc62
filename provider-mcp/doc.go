// Package providermcp shows a Model Context Protocol server as files: a program
// that speaks on its standard streams, or an HTTP endpoint.
//
//	TOOL              write the arguments as JSON, then read the result
//	resources/...     a file for each resource, a parameter path for each template
//	prompts/NAME      read it, or write its arguments and then read it
//	INSTRUCTIONS.md   what the server tells its clients
//
// A [Provider] brings its own mounts. [Provider.Start] connects in the
// background and reports each change, and [Provider.Mounts] gives the mounts of
// the moment, for a [vfs.Tree].
//
// # Looking never acts
//
// Listings and stats are answered from the mounts, and send the server nothing.
// A read runs a tool only if the server marks it read-only and its schema
// accepts no arguments. That mark is taken on trust: use [Config.Exclude] for a
// tool that does not deserve it.
//
// # Failures
//
// A server that ends is started again, with backoff, and its files stay in the
// meantime and fail with EHOSTDOWN. No call is ever sent twice. One that was
// under way fails, and says that its outcome is unknown.
package providermcp
