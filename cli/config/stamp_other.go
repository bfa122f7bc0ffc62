//go:build !unix

package config

import "io/fs"

// stamp is the same for one file under any of its names, and seldom for two.
type stamp struct{ size, time int64 }

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }
