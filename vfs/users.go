package vfs

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"
)

// account is a user, with its password as a digest so that comparing takes the
// same time for any guess.
type account struct {
	profile string
	digest  [sha256.Size]byte
}

func errNoProfile(name string) error {
	return Errorf(syscall.EINVAL, "there is no profile %q; define it under profiles", name)
}

// admit checks the users and the profiles, and adds them to the table.
func (d *draft) admit(users []User, profiles map[string]Profile) {
	d.table.users, d.table.profiles = map[string]*account{}, map[string]*profile{}
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		d.table.profiles[name] = compileProfile(profiles[name], func(key, message string) {
			d.problems = append(d.problems, Problem{Section: "profiles", Name: name, Key: key, Message: message})
		})
	}
	owners := map[string]string{}
	for i, u := range users {
		fail := func(key, format string, args ...any) {
			d.problems = append(d.problems, Problem{Section: "users", Index: i, Name: u.Name, Key: key, Message: fmt.Sprintf(format, args...)})
		}
		if u.Name == "" || strings.Contains(u.Name, ":") {
			fail("name", "a user needs a name, without a colon")
		} else if d.table.users[u.Name] != nil {
			fail("name", "there is already a user %q; remove or rename one", u.Name)
		}
		if other, taken := owners[u.Password]; u.Password == "" {
			fail("password", "the password is empty; set one")
		} else if taken {
			fail("password", "%q has the same password, and a password is also a token that names its user; change one", other)
		}
		if u.Profile != "" && d.table.profiles[u.Profile] == nil {
			fail("profile", "there is no profile %q; define it under profiles", u.Profile)
		}
		owners[u.Password] = u.Name
		d.table.users[u.Name] = &account{u.Profile, sha256.Sum256([]byte(u.Password))}
	}
}

// HasUsers reports whether the tree has users, so that the network must sign in.
func (f *FileSystem) HasUsers() bool { return len(f.table.Load().users) > 0 }

// Authenticate returns the caller for a password. With an empty name the
// password is taken as a token, which names its user.
func (f *FileSystem) Authenticate(name, password string) (caller Caller, ok bool) {
	digest := sha256.Sum256([]byte(password))
	for user, a := range f.table.Load().users {
		if subtle.ConstantTimeCompare(a.digest[:], digest[:]) == 1 && (name == "" || name == user) {
			caller, ok = f.Owner(), true
			caller.User = user
		}
	}
	return caller, ok
}

type callerKey struct{}

// WithCaller marks a request as coming from a caller that has signed in.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the caller of a request from the network: the one given to
// [WithCaller], else the owner. In a tree with users the owner is not an
// option, so that a handler that is served without sign-in refuses everyone.
func (f *FileSystem) CallerOf(ctx context.Context) (Caller, error) {
	if caller, ok := ctx.Value(callerKey{}).(Caller); ok {
		return caller, nil
	}
	if f.HasUsers() {
		return Caller{}, Errorf(syscall.EACCES, "this tree has users, and the request did not sign in")
	}
	return f.Owner(), nil
}
