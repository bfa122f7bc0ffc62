// Package interp runs the syntax trees of mvdan.cc/sh over a tree of files.
//
// It stands in for that module's own interpreter, whose standard input is always
// a pipe of the host, filled ahead of its reader (so `read x < stream` would
// drain the stream), which drops the errors of closing a redirection (where an
// action is performed), and which has no bound on recursion. Nothing here
// imports a way to reach the host.
package interp
