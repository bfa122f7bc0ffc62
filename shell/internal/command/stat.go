package command

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() { define("stat", 1, "c|format= printf= L|dereference", stat) }

const statLayout = "  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: 0,%d\tInode: %-11i Links: %h\n" +
	"Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: -\n"

func stat(p *proc.Proc, f flags.Set) error {
	layout := f.Value("c", "") + "\n"
	if f.Last("c", "printf") == "printf" {
		text, _ := format.Unescape(nil, f.Value("printf", ""), format.Format)
		layout = string(text)
	}
	return eachOperand(p, f, func(name string) error {
		n, err := lookup(p, name, f.Has("L"))
		if err != nil {
			return err
		}
		if !f.Has("c", "printf") {
			if p.Print("  File: ", name); n.isLink() {
				p.Print(" -> ", linkTarget(p, n))
			}
			layout = "\n" + statLayout
		}
		return printDirectives(p, layout, func(s string) (string, int) { return statValue(p, n, s[0]) })
	})
}

func statValue(p *proc.Proc, n node, verb byte) (text string, size int) {
	info := n.info
	if i := strings.IndexByte("xyzXYZ", verb); i >= 0 {
		when := []time.Time{info.AccessTime, info.ModTime, info.ChangeTime}[i%3]
		return format.Time(when.UTC(), []string{fullTime, "%s"}[i/3]), 1
	}
	if verb == 'N' && n.isLink() {
		return format.Single(n.name) + " -> " + format.Single(linkTarget(p, n)), 1
	}
	value, ok := map[byte]any{
		'a': strconv.FormatUint(uint64(info.Mode.Perm()), 8), 'A': modeText(info), 'b': diskUsage(info) / 512, 'B': 512,
		'd': info.Mount, 'F': typeOf(info).long, 'g': info.GID, 'G': ownerName(info.GID), 'h': info.Links, 'i': info.ID,
		'n': n.name, 'N': format.Single(n.name), 'o': 4096, 's': info.Size, 'u': info.UID, 'U': ownerName(info.UID), 'w': "-", 'W': 0,
	}[verb]
	if !ok {
		return "", 0
	}
	return fmt.Sprint(value), 1
}
