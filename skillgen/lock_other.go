//go:build !unix || aix || solaris

package skillgen

import "os"

// lock does nothing: these systems cannot lock a folder.
func lock(*os.File) {}
