package assemble

import (
	"cmp"
	"maps"
	"path/filepath"

	"github.com/skills-fs/skills-fs/cli/config"
	"github.com/skills-fs/skills-fs/cli/demo"
	"github.com/skills-fs/skills-fs/vfs"
)

// Source is where a configuration comes from. The zero value is the built-in demo.
type Source struct {
	// File is the path of a configuration file.
	File string
	// Data is a configuration held in memory, for when there is no File. Its
	// relative paths start at Dir, by default the working folder.
	Data []byte
	Dir  string
	// Direct is one provider that is the whole tree, in place of both. [Open] waits
	// for it, and fails if it does not come up.
	Direct []Direct
	// Service completes a Direct of type "openapi".
	Service config.Service
}

// IsDemo reports whether the source names no configuration.
func (s Source) IsDemo() bool { return s.File == "" && s.Data == nil && s.Direct == nil }

// loader reads one source again and again, wherever the process has moved since.
type loader struct {
	Source
	owner   string // of the skills that are written to disk
	options config.Options
}

func newLoader(opts Options, point MountPoint) (l loader, err error) {
	l = loader{Source: opts.Source, options: config.Options{Providers: opts.Providers, AllowPath: point.allow}}
	switch {
	case l.File != "":
		l.File, err = filepath.Abs(l.File)
		l.owner = l.File
	case l.IsDemo():
		l.Data, l.owner = []byte(demo.Config), "demo"
		l.options.Providers = map[string]vfs.Provider{demo.ProviderID: demo.New()}
		maps.Copy(l.options.Providers, opts.Providers)
		l.Dir, err = filepath.Abs(string(filepath.Separator))
	default:
		l.Dir, err = filepath.Abs(cmp.Or(l.Dir, "."))
		l.owner = l.Dir
	}
	return l, err
}

func (l loader) load(previous *config.Config) (*config.Config, error) {
	l.options.Previous, l.options.Service = previous, l.Service
	if !l.Service.IsZero() && (len(l.Direct) == 0 || l.Direct[0].Type != "openapi") {
		return nil, errServiceAlone
	}
	if l.Direct != nil {
		return l.loadDirect()
	}
	if l.File != "" {
		return config.Load(l.File, l.options)
	}
	return config.Parse(l.Data, "configuration", l.Dir, l.options)
}

// Check loads a configuration as [Open] would, and starts and writes nothing.
// Close what it returns.
func Check(opts Options) (*config.Config, error) {
	_, _, c, err := loadFirst(opts)
	return c, err
}

func loadFirst(opts Options) (point MountPoint, l loader, c *config.Config, err error) {
	if point, err = NewMountPoint(opts.MountPoint); err != nil {
		return point, l, nil, err
	}
	if l, err = newLoader(opts, point); err != nil {
		return point, l, nil, err
	}
	c, err = l.load(nil)
	return point, l, c, err
}

func (l loader) withData(data []byte) loader {
	if l.File != "" {
		l.Dir = filepath.Dir(l.File)
	}
	l.File, l.Data, l.Direct, l.Service = "", data, nil, config.Service{}
	return l
}
