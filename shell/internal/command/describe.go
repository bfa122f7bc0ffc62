package command

import (
	"fmt"
	"io/fs"
	"math"
	"strconv"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

// fileType is how the commands name one type of file.
type fileType struct {
	ls, find   byte
	mark, long string
}

func typeOf(info vfs.Info) fileType {
	switch info.Mode.Type() {
	case fs.ModeDir:
		return fileType{'d', 'd', "/", "directory"}
	case fs.ModeSymlink:
		return fileType{'l', 'l', "@", "symbolic link"}
	case fs.ModeNamedPipe:
		return fileType{'p', 'p', "|", "fifo"}
	case fs.ModeSocket:
		return fileType{'s', 's', "=", "socket"}
	case 0:
	default:
		return fileType{'c', 'c', "", "character special file"}
	}
	t := fileType{'-', 'f', "", "regular file"}
	if info.Mode&0o111 != 0 {
		t.mark = "*"
	}
	if info.Size == 0 {
		t.long = "regular empty file"
	}
	return t
}

func modeText(info vfs.Info) string { return string(typeOf(info).ls) + info.Mode.Perm().String()[1:] }

// ownerName knows no user but root, since the host's are none of the tree's business.
func ownerName(id uint32) string {
	if id == 0 {
		return "root"
	}
	return strconv.FormatUint(uint64(id), 10)
}

// diskUsage is the bytes that a file would take in blocks of 4 KiB.
func diskUsage(info vfs.Info) int64 {
	if !info.Mode.IsRegular() {
		return 0
	}
	return (info.Size + 4095) &^ 4095
}

// humanSize rounds up, to one decimal below ten.
func humanSize(size int64) string {
	if size < 1024 {
		return strconv.FormatInt(size, 10)
	}
	n, units := float64(size)/1024, "KMGTPE"
	for math.Ceil(n) >= 1024 {
		n, units = n/1024, units[1:]
	}
	if tenths := math.Ceil(n * 10); tenths < 100 {
		return fmt.Sprintf("%.1f%c", tenths/10, units[0])
	}
	return fmt.Sprintf("%.0f%c", math.Ceil(n), units[0])
}

const fullTime = "%Y-%m-%d %H:%M:%S.%N %z"

// linkTarget is empty for what is no link, or one that may not be read.
func linkTarget(p *proc.Proc, n node) (target string) {
	if n.isLink() {
		target, _ = p.FS.Readlink(p.Ctx, n.path)
	}
	return target
}

// printDirectives prints a format of stat or find. value gives the text of the
// directive at the start of its argument, and the directive's length, or 0.
func printDirectives(p *proc.Proc, layout string, value func(string) (string, int)) error {
	for {
		plain, rest, found := strings.Cut(layout, "%")
		if p.Print(plain); !found {
			return nil
		}
		d, rest, err := format.ParseDirective(rest, nil)
		if err != nil {
			return err
		}
		text, size := "%", 1
		if rest[0] != '%' {
			if text, size = value(rest); size == 0 {
				return fmt.Errorf("unsupported directive '%%%c'", rest[0])
			}
		}
		if strings.Contains(d.Flags, "0") {
			text = strings.Repeat("0", max(d.Width-len(text), 0)) + text
		}
		p.Put(d.Text(nil, text))
		layout = rest[size:]
	}
}
