package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"syscall"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skills-fs/skills-fs/vfs"
)

// format is the version of all that is stored and sent. It is in the metadata of
// each stream, consumer and bucket, and in each value and notice.
const (
	format    = 1
	formatKey = "skills-fs.format"
)

func formatMetadata() map[string]string { return map[string]string{formatKey: strconv.Itoa(format)} }

func errFormat(what, found string) error {
	return vfs.Errorf(syscall.ENOTSUP, "%s has format %q, and this skills-fs reads only %d; run one version on all hosts, or give this cluster another name", what, found, format)
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

const hashLength = 20

// token stands for any text in a NATS name or subject. Its start is for people.
func token(text string) string {
	hint, sum := unsafeInName.ReplaceAllString(text, "-"), sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s-%x", hint[max(0, len(hint)-24):], sum[:hashLength/2])
}

func (c *Cluster) subject(rest string) string { return "skillsfs." + c.opts.Name + "." + rest }

// openStream finds a stream in our format, and creates it if there is none.
func (c *Cluster) openStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	js := c.link.js
	s, err := js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if config.Replicas = c.opts.Replicas; config.Replicas == 0 && js.Conn().ConnectedClusterName() != "" {
			config.Replicas = 3
		}
		config.Metadata = formatMetadata()
		s, err = js.CreateStream(ctx, config)
	}
	if err != nil {
		return nil, err
	}
	if found := s.CachedInfo().Config.Metadata[formatKey]; found != strconv.Itoa(format) {
		return nil, errFormat("the JetStream stream "+config.Name, found)
	}
	return s, nil
}
