//go:build unix

package config

import (
	"io/fs"
	"syscall"
)

// stamp is the same for one file under any of its names, and seldom for two.
type stamp uint64

func stampOf(info fs.FileInfo) stamp { return stamp(info.Sys().(*syscall.Stat_t).Ino) }
