package command

import (
	"math"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("du", 1, "a|all s|summarize h|human-readable b|bytes k c|total d|max-depth=", du)
}

func du(p *proc.Proc, f flags.Set) error {
	depth, err := f.Count("d", math.MaxInt)
	if err != nil {
		return err
	}
	show := func(size int64, name string) {
		switch {
		case f.Has("h"):
			p.Print(humanSize(size))
		case f.Has("b"):
			p.Printf("%d", size)
		default:
			p.Printf("%d", size/1024)
		}
		p.Print("\t", name, "\n")
	}
	var total int64
	err = eachOperand(p, orHere(f), func(name string) error {
		n, err := lookup(p, name, false)
		if err != nil {
			return err
		}
		var before []int64 // the total on coming to each depth
		return walk(p, n, func(n node) (bool, error) {
			before = append(before[:n.depth], total)
			if total += diskUsage(n.info); f.Has("b") {
				total += n.info.Size - diskUsage(n.info)
			}
			return true, nil
		}, func(n node) error {
			if n.depth == 0 || n.depth <= depth && !f.Has("s") && (n.info.IsDir() || f.Has("a")) {
				show(total-before[n.depth], n.name)
			}
			return nil
		})
	})
	if f.Has("c") {
		show(total, "total")
	}
	return err
}
