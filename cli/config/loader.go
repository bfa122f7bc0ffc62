package config

import (
	"io/fs"
	"maps"
	"os"

	"github.com/skills-fs/skills-fs/vfs"
)

// loader is the state of one run. It first merges the files, which settles the
// settings and the limits, and then reads the sections that they hold.
type loader struct {
	opts     Options
	config   *Config
	problems Problems

	sizeLimit, fileLimit int64
	depthLimit           int
	size                 int64 // of the files merged so far
	merged               map[stamp][]fs.FileInfo
	settings             map[string]Position // where each was first set
	// partial is set if some definitions could not be read, so that a name which
	// seems unknown may be among them.
	partial bool

	includes, providers, mounts, skills, users, profiles []value

	mcpServers []value
	guests     []guest
	// expanded holds the variables that the provider being read has used.
	expanded map[string]string
	// bracesOnly is set while "mcpServers" is read, where a bare $ is text.
	bracesOnly bool

	// dormant is set while a disabled skill is read: its form is checked, but
	// its variables and its files need not exist.
	dormant  bool
	listed   map[[2]string]bool // the paths and keys in config.HostPaths
	contents map[string]hostFile
	texts    map[string]string

	// Where each part of config.Tree came from.
	mountEntries, userEntries []entry
	profileEntries            map[string]entry
}

func newLoader(opts Options) *loader {
	l := &loader{
		opts: opts.withDefaults(),
		config: &Config{
			// Windows has no such ids, and reports -1.
			FS:             vfs.Config{DefaultUID: uint32(max(os.Getuid(), 0)), DefaultGID: uint32(max(os.Getgid(), 0))},
			Tree:           vfs.Tree{Providers: map[string]vfs.Provider{}, Profiles: map[string]vfs.Profile{}},
			WebSocketBatch: 256,
			credentials:    map[string]string{},
			defined:        map[string]*provider{},
		},
		sizeLimit:      16 << 20,
		fileLimit:      64 << 20,
		depthLimit:     32,
		merged:         map[stamp][]fs.FileInfo{},
		settings:       map[string]Position{},
		listed:         map[[2]string]bool{},
		contents:       map[string]hostFile{},
		expanded:       map[string]string{},
		texts:          map[string]string{},
		profileEntries: map[string]entry{},
	}
	l.config.stage = l.opts.Previous.stage
	maps.Copy(l.config.Tree.Providers, opts.Providers)
	return l
}

// merge takes in one file, and then those that it includes.
func (l *loader) merge(src *source, data []byte) {
	// The main file may lower the limit, so it is held against it twice.
	l.size += int64(len(data))
	fits := func() bool {
		if l.size > l.sizeLimit {
			message, remedy := l.tooLarge(src)
			l.problems.add(Position{File: src.name}, message, remedy)
			l.partial = true
		}
		return l.size <= l.sizeLimit
	}
	if !fits() {
		return
	}
	root, ok := src.parse(data)
	if !ok {
		l.partial = true
		return
	}
	l.includes = nil
	for _, key := range topLevel.read(l, root).failed {
		l.partial = l.partial || key == "includes" || key == "providers" || key == "mcpServers" || key == "profiles"
	}
	if fits() {
		for _, v := range l.includes {
			l.include(v)
		}
	}
}

func (l *loader) finish() (*Config, error) {
	c := l.config
	c.FS.RootOwned = c.FS.DefaultUID == 0 && c.FS.DefaultGID == 0
	l.readProviders()
	l.readMounts(l.mounts)
	l.readSkills()
	l.readAccess()
	l.checkTree()
	l.admitGuests()
	if len(l.problems) > 0 {
		_ = c.CloseUnused(l.opts.Previous) // they were never used, and the problems matter more
		l.problems.sort()
		return nil, l.problems
	}
	c.Warnings.sort()
	return c, nil
}
