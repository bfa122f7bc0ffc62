package toolkit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

func checkLandlock() error {
	// Before version 3, any file could be truncated.
	if version, err := ll.LandlockGetABIVersion(); err != nil || version < 3 {
		return errors.New("this needs Landlock, enabled in Linux 6.2 or later")
	}
	return nil
}

// system is what programs need to read. /etc and /proc are named in parts, as they
// also hold passwords, keys, and the environments of other processes.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store",
	"/etc/ld.so.*", "/etc/alternatives", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/os-release",
	"/etc/hosts", "/etc/host.conf", "/etc/resolv.conf", "/etc/gai.conf", "/etc/services", "/etc/protocols",
	"/etc/localtime", "/etc/timezone", "/etc/locale.*", "/etc/mime.types", "/etc/magic", "/etc/fonts", "/etc/terminfo",
	"/etc/ssl/certs", "/etc/ssl/*.cnf", "/etc/ssl/cert.pem", "/etc/ca-certificates", "/etc/crypto-policies",
	"/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/*.cnf",
	"/etc/gitconfig", "/etc/gitattributes", "/etc/python3*", "/etc/perl", "/etc/java*",
	"/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/sys/devices/system/cpu",
	"/dev/zero", "/dev/random", "/dev/urandom",
}

const (
	readFile = ll.AccessFSExecute | ll.AccessFSReadFile
	// Making a device is left out, since through one root could reach the whole disk.
	ownFolder = readFile | ll.AccessFSReadDir | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSRefer |
		ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSym |
		ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSResolveUnix
)

// confined returns a way to start programs that reach only these paths and the system's.
func confined(writable, readable []string) starter {
	rules := []landlock.Rule{landlock.PathAccess(ownFolder, writable...), landlock.RWFiles(os.DevNull)}
	readable = slices.Clone(readable)
	for _, pattern := range system {
		found, _ := filepath.Glob(pattern)
		readable = append(readable, found...)
	}
	for _, at := range readable {
		if info, err := os.Stat(at); err == nil && info.IsDir() {
			rules = append(rules, landlock.RODirs(at).IgnoreIfMissing())
		} else if err == nil {
			rules = append(rules, landlock.ROFiles(at).IgnoreIfMissing())
		}
	}
	config := landlock.V11.BestEffort()
	config.HandledAccessNet = 0
	return func(cmd *exec.Cmd) error {
		ruleset, flags, err := config.NewRulesetFD(rules...)
		if err != nil {
			return fmt.Errorf("cannot confine the program: %w", err)
		}
		defer unix.Close(ruleset)
		// Landlock binds one thread and what it starts, so no helper program is needed.
		return onDoomedThread(func() error {
			err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
			if err == nil {
				err = ll.LandlockRestrictSelf(ruleset, flags)
			}
			if err != nil {
				return fmt.Errorf("cannot confine the program: %w", err)
			}
			return cmd.Start()
		})
	}
}

// onDoomedThread runs f on a thread that runs nothing afterwards. The runtime ends
// a thread whose goroutine returns while locked, and clones none from it.
func onDoomedThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			done <- f()
			return
		}
		// The main thread cannot end. Holding it sends the next attempt elsewhere.
		defer runtime.UnlockOSThread()
		done <- onDoomedThread(f)
	}()
	return <-done
}
