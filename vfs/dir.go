package vfs

import (
	"io/fs"
	"time"
)

var dirKind = kind{
	mode:  fs.ModeDir | 0o755,
	build: func(builder, *mount, node) (node, error) { return dir{}, nil },
}

// dir is a folder that holds only the mounts below it.
type dir struct{}

func (dir) describe(place) (int64, time.Time) { return NominalSize, time.Time{} }
