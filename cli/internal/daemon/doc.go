// Package daemon runs the program in the background, and finds it again by a pid
// file. Both need a Unix system.
package daemon
