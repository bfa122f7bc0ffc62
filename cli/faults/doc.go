// Package faults holds the fault suite. It runs mixed work through every front
// end of a real daemon while the provider misbehaves, clients are killed, the
// configuration is reloaded and the daemon is stopped or killed, and then checks
// a ledger kept at the provider.
//
// FAULT_SEED picks the sequence of choices, and FAULT_TIME how long each test
// works: a few seconds by default, and minutes under "make soak".
package faults
