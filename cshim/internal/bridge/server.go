package bridge

import (
	"context"
	"syscall"

	"github.com/skills-fs/skills-fs/cli/embedded"
	"github.com/skills-fs/skills-fs/fuse"
	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/vfs"
)

type server struct {
	life
	fs      *filesystem
	running *embedded.Server
}

type serveArgs struct {
	Mountpoint, TLSCert, TLSKey    text
	Addr                           string
	AllowOther, Gzip               bool
	AllowedOrigins, CORSOrigins    []string
	RateLimitRPS                   float64
	RateLimitBurst, MaxConnections int
	MaxRequestSize                 int64
}

func (f *filesystem) serve(c *call, a serveArgs) (any, error) {
	f.serving.Lock()
	defer f.serving.Unlock()
	switch {
	case a.Mountpoint == "" && a.Addr == "":
		return nil, vfs.Errorf(syscall.EINVAL, "there is nothing to serve on; give a mountpoint, an addr or both")
	case a.Mountpoint != "" && f.mounted:
		return nil, vfs.Errorf(syscall.EBUSY, "the filesystem is already mounted; close that server first")
	}
	running, err := embedded.Serve(c, f.instance, embedded.Options{
		MountPoint: string(a.Mountpoint), FUSE: fuse.Options{AllowOther: a.AllowOther},
		Addr: a.Addr, HTTP: httpserve.Options{
			TLSCert: string(a.TLSCert), TLSKey: string(a.TLSKey), Gzip: a.Gzip,
			AllowedOrigins: a.AllowedOrigins, CORSOrigins: a.CORSOrigins,
			RateLimitRPS: a.RateLimitRPS, RateLimitBurst: a.RateLimitBurst,
			MaxConnections: a.MaxConnections, MaxRequestSize: a.MaxRequestSize,
		},
	})
	if err != nil {
		return nil, invalid(err)
	}
	f.mounted = f.mounted || a.Mountpoint != ""
	given, err := c.give(&server{newLife(), f, running})
	return map[string]any{"handle": given.Handle, "mountpoint": text(running.MountPoint), "url": running.URL}, err
}

func (*server) operation(string) operation { return nil }

func (s *server) close(ctx context.Context, _ map[Handle]struct{}) error {
	ctx, cancel := patiently(ctx)
	defer cancel()
	defer s.life.release()
	s.fs.serving.Lock()
	defer s.fs.serving.Unlock()
	s.fs.mounted = s.fs.mounted && s.running.MountPoint == ""
	return s.running.Stop(ctx)
}

func (s *server) release() { inBackground(s) }
