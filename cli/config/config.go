// Package config reads the configuration of skills-fs: JSON with comments,
// spread over any number of included files. It gives values that are ready for
// package vfs, or every problem of the run, each with its place and its remedy.
//
// Loading reads files and nothing more. It starts no program, opens no
// connection and writes nothing, so a bad configuration changes nothing.
//
// [Config.Serve] puts a configuration into a filesystem, with the mounts that its
// providers bring themselves: see [Mounter] and [Starter].
//
// To reload, pass the running configuration as [Options.Previous], serve the new
// one, and call [Config.CloseUnused] on whichever of the two is not being served
// afterwards.
package config

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/skills-fs/skills-fs/vfs"
)

// Options adjusts loading. The zero value is right for most uses.
type Options struct {
	// LookupEnv gives the value of a variable. Default: [os.LookupEnv].
	LookupEnv func(name string) (string, bool)
	// Providers are the program's own, which mounts may name beside those that
	// the configuration defines. They are never closed.
	Providers map[string]vfs.Provider
	// Previous is the configuration being replaced. A provider whose definition
	// has not changed is taken from it, with its breaker and its connections.
	Previous *Config
	// AllowPath is asked about each path of the host before anything touches it:
	// all of [Config.HostPaths], and whatever is looked at to find them. An error
	// refuses the path and becomes a problem.
	AllowPath func(HostPath) error
	// Service completes the "openapi" provider of [ParseDirect].
	Service Service
}

// Config is a configuration that has passed every check.
type Config struct {
	// FS holds the settings of [vfs.NewFileSystem].
	FS vfs.Config
	// Tree holds the providers, users, profiles and mounts, with the files and
	// the mounts of the enabled skills. It lacks those of each [Starter].
	Tree vfs.Tree
	// Skills are the enabled skills.
	Skills []vfs.Skill
	// SkillsRoot and AuditLog are absolute, or empty if they are not set.
	SkillsRoot, AuditLog string
	// WebSocketBatch is the most operations that one batch may hold.
	WebSocketBatch int
	// HostPaths lists what the configuration depends on, each path once per key.
	HostPaths []HostPath
	// Warnings do not stop the configuration from being served.
	Warnings Problems

	defined  map[string]*provider // by id; not those of Options.Providers
	starters []guest
	stage    *stage
	// credentials are the variables in passwords and headers, which programs inherit.
	credentials map[string]string
}

// HostPath is a file or a folder of the host.
type HostPath struct {
	// Path is absolute. Symbolic links in it are not resolved.
	Path string
	// Key is the key that named it, such as "includes", "dataFile" or "root". It
	// is "config" for the main file, and "command" both for a program and for the
	// folder that it runs in.
	Key string
	// Position is where it was first named.
	Position
}

// Load reads the file at path and all that it includes. An error is [Problems].
func Load(path string, opts Options) (*Config, error) {
	l := newLoader(opts)
	l.openMain(path)
	return l.finish()
}

// Parse is [Load] for a configuration held in memory. Problems call it name,
// and its relative paths resolve against dir, or the working folder if that is
// empty.
func Parse(data []byte, name, dir string, opts Options) (*Config, error) {
	return newLoader(opts).parse(data, name, dir)
}

func (l *loader) parse(data []byte, name, dir string) (*Config, error) {
	if dir, err := filepath.Abs(dir); err != nil {
		l.problems.add(Position{File: name}, "cannot find its folder: "+err.Error(), "give an absolute path")
	} else {
		l.merge(&source{name: name, dir: dir, loader: l}, data)
	}
	return l.finish()
}

// CloseUnused closes the providers that c defines and kept does not share.
// With a nil kept it closes them all.
func (c *Config) CloseUnused(kept *Config) error {
	if c != kept {
		c.stage.leave(c)
	}
	var errs []error
	for id, p := range c.defined {
		if kept != nil && kept.defined[id] == p {
			continue
		}
		if closer, ok := p.instance.(io.Closer); ok {
			errs = append(errs, closer.Close())
		}
	}
	return errors.Join(errs...)
}

// Close closes every provider that c defines.
func (c *Config) Close() error { return c.CloseUnused(nil) }

func (o Options) withDefaults() Options {
	if o.LookupEnv == nil {
		o.LookupEnv = os.LookupEnv
	}
	if o.AllowPath == nil {
		o.AllowPath = func(HostPath) error { return nil }
	}
	if o.Previous == nil {
		o.Previous = &Config{stage: &stage{}}
	}
	return o
}
