// Package e2e tests the skills-fs binary from outside, on a real kernel mount and
// with the tools that its users have. It holds nothing but those tests.
package e2e
