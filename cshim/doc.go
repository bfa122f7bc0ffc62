// Command cshim is built as libgobridge.so, which gives skills-fs to any language
// that can call C. The Python and Node packages are thin wrappers of it.
//
// gobridge.h is the contract. gobridge.c keeps a forked child out of Go, exports.go
// converts C's types, and package bridge does the rest.
package main

func main() {}
