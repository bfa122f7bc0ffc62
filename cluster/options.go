package cluster

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Options says where NATS is. Only URL is required.
type Options struct {
	// URL is one server, or several with commas between them. It may hold a user
	// and a password, or a token.
	URL string
	// CredentialsFile is a NATS .creds file. It is read at each connection.
	CredentialsFile string
	// Name keeps apart the trees that use one NATS account: hosts with the same
	// name share. The default is "default".
	Name string
	// Lease is how long a dead host keeps its locks, and the records that it had
	// taken. The default is 20 s, which outlasts an election among NATS nodes.
	Lease time.Duration
	// Replicas is the number of copies of what is created. The default is 3 on
	// NATS nodes that form a cluster, and 1 on a lone server.
	Replicas int
}

var (
	usableName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	schemes    = []string{"nats", "tls", "ws", "wss"}
)

// withDefaults never quotes the URL, nor url.Parse's error, which does.
func (o Options) withDefaults() (Options, error) {
	o.Name, o.Lease = cmp.Or(o.Name, "default"), cmp.Or(o.Lease, 20*time.Second)
	for server := range strings.SplitSeq(o.URL, ",") {
		u, err := url.Parse(strings.TrimSpace(server))
		if err != nil || !slices.Contains(schemes, u.Scheme) || u.Hostname() == "" {
			return o, errors.New(`url is not the address of a NATS server; write it like "nats://host:4222", and percent-encode special characters in a password`)
		}
	}
	switch {
	case !usableName.MatchString(o.Name):
		return o, errors.New("name cannot be used in NATS; use up to 64 of A-Z, a-z, 0-9, - and _")
	case o.Lease < time.Second:
		return o, errors.New(`lease is too short to be renewed in time; use "1s" or more`)
	case o.Replicas < 0 || o.Replicas > 5:
		return o, errors.New("replicas is out of range; use 1 to 5")
	}
	return o, nil
}
