package fuse

import (
	"bytes"
	"iter"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// What /proc tells of a caller. A request names a thread, which may have gone
// or may be out of sight (id 0), so every answer can be missing.

func procPath(id uint32, name string) string {
	return "/proc/" + strconv.FormatUint(uint64(id), 10) + "/" + name
}

// readProc spares the five further system calls of os.ReadFile.
func readProc(id uint32, name string) []byte {
	fd, err := unix.Open(procPath(id, name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	for size := 2048; ; size *= 8 {
		buf := make([]byte, size)
		if n, _ := unix.Pread(fd, buf, 0); n < size {
			return buf[:max(n, 0)]
		}
	}
}

func number(text []byte, base int) uint64 {
	n, _ := strconv.ParseUint(string(text), base, 64)
	return n
}

// procStatus is the text of /proc/ID/status.
type procStatus []byte

func statusOf(id uint32) procStatus { return readProc(id, "status") }

func (s procStatus) field(name string) []byte {
	_, rest, _ := bytes.Cut(s, []byte("\n"+name+":"))
	value, _, _ := bytes.Cut(rest, []byte("\n"))
	return bytes.TrimSpace(value)
}

func (s procStatus) groups() (ids []uint32) {
	for id := range bytes.FieldsSeq(s.field("Groups")) {
		ids = append(ids, uint32(number(id, 10)))
	}
	return ids
}

// stoppingSignals are those that ask a process to give up or to pause. Any other
// signal that is fatal shows as SIGKILL.
const stoppingSignals = 1<<(unix.SIGKILL-1) | 1<<(unix.SIGINT-1) | 1<<(unix.SIGTERM-1) | 1<<(unix.SIGHUP-1) |
	1<<(unix.SIGQUIT-1) | 1<<(unix.SIGABRT-1) | 1<<(unix.SIGALRM-1) | 1<<(unix.SIGTSTP-1) | 1<<(unix.SIGSTOP-1)

func (s procStatus) stopping() bool {
	pending := number(s.field("SigPnd"), 16) | number(s.field("ShdPnd"), 16)
	return pending&^number(s.field("SigBlk"), 16)&stoppingSignals != 0
}

// procStat is the part of /proc/ID/stat that matters here.
type procStat struct {
	parent  uint32
	started uint64
	killed  bool // it is exiting, and by a signal
}

func statOf(id uint32) (procStat, bool) { return parseStat(readProc(id, "stat")) }

func parseStat(text []byte) (procStat, bool) {
	// Fields are numbered as in proc_pid_stat(5). The second is a name that may
	// hold anything, so they are counted from its end.
	const first, parent, flags, started, exitCode, exiting = 3, 4, 9, 22, 52, 0x4
	fields := bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])
	if len(fields) <= exitCode-first {
		return procStat{}, false
	}
	field := func(n int) uint64 { return number(fields[n-first], 10) }
	return procStat{uint32(field(parent)), field(started), field(flags)&exiting != 0 && field(exitCode)&0x7f != 0}, true
}

// descriptors yields the open descriptors of a process, with what they lead to.
func descriptors(process string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		dir, err := os.Open("/proc/" + process + "/fd")
		if err != nil {
			return
		}
		names, _ := dir.Readdirnames(-1)
		_ = dir.Close()
		for _, name := range names {
			target, err := os.Readlink(dir.Name() + "/" + name)
			if err == nil && !yield(int(number([]byte(name), 10)), target) {
				return
			}
		}
	}
}
