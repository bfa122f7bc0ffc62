// Package guards holds the tests of what a caller cannot get past: a profile,
// and each stated limit.
//
// A profile is tested with two trees that differ only in what it hides. Every
// operation of every front end must answer alike in both, and differently once
// the profile is lifted. The limits are tested on the real program, under a cap
// on its memory.
package guards
