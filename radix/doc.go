// Package radix maps path patterns to values.
//
// A pattern is an absolute, slash-separated path. A segment ":name" or "{name}"
// is a parameter, which matches any one segment. Where several patterns match a
// path, the first segment in which they differ decides: fixed wins over
// parameter. So "/users/me/{tab}" beats "/users/{id}/posts" for
// "/users/me/posts", and "/users/{id}/posts/{n}" is still found for
// "/users/me/posts/7".
//
// Patterns that differ only in the names of their parameters are the same key.
//
// A [Table] never changes, so it is read without locks, and a lookup allocates
// nothing. [Table.Edit] makes a new one that shares what was not touched. A
// [Cursor] follows a path one segment at a time, and lists what lies below.
package radix
