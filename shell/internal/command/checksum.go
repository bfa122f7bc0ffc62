package command

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"io"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	for name, newHash := range map[string]func() hash.Hash{"md5sum": md5.New, "sha1sum": sha1.New, "sha256sum": sha256.New, "sha512sum": sha512.New} {
		define(name, 1, "", func(p *proc.Proc, f flags.Set) error {
			return p.Each(f.Operands, func(name string, in *proc.Input) error {
				h := newHash()
				_, err := io.Copy(h, p.Reader(in))
				if err == nil {
					p.Printf("%x  %s\n", h.Sum(nil), name)
				}
				return err
			})
		})
	}
}
