// Package ringbuf is a bounded first-in, first-out buffer for any number of
// writers and readers.
//
// It does the job of a buffered channel, and what a channel cannot: the bound
// may be a weight such as bytes, a full buffer may block, drop its oldest items
// or refuse, the content can be looked at without taking it, a taken item can be
// put back, and the bound can change while the buffer is in use. Memory follows
// the content, not the capacity.
//
// # Contexts
//
// A context bounds waiting and nothing else. A call that need not wait never
// consults it, and so succeeds even if the context has ended. The result always
// tells what happened: a Put that returns an error stored nothing, and a Take
// that returns an error took nothing.
package ringbuf
