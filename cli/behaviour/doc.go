// Package behaviour holds the one suite that every front end must pass: the same
// tree, the same calls to the provider and the same errors.
//
// The suite is data, in testdata/suite.json, so that the Python and Node
// packages run it too. It has a configuration whose provider "app" the runner
// supplies; the "answers" of that provider (a text, a failure, or else the
// parameters that it was given); and "cases". Each case starts on a fresh tree,
// runs its "steps", and must leave exactly its "calls" in the provider's ledger.
// A step has an "op" and a "path", perhaps "data" or "to", and either fails with
// "errno" or gives "want" or something that "contains" a text.
package behaviour
