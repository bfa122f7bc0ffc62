package command

import (
	"bytes"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/interp"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	run := withFlags("s|separator= w|equal-width f|format= +", seq)
	// A negative number is no option.
	All["seq"] = interp.Command{Run: func(p *proc.Proc) error {
		for i := 0; i < len(p.Args) && strings.HasPrefix(p.Args[i], "-") && p.Args[i] != "--"; i++ {
			if arg := p.Args[i]; arg == "-s" || arg == "-f" {
				i++
			} else if len(arg) > 1 && (isDigit(arg[1]) || arg[1] == '.') {
				p.Args = slices.Concat(p.Args[:i], []string{"--"}, p.Args[i:])
				break
			}
		}
		return run(p)
	}}
	define("yes", 1, "+", yes)
}

var decimal = regexp.MustCompile(`^[-+]?(?:[0-9]+\.?([0-9]*)|\.([0-9]+))(?:[eE]([-+]?[0-9]{1,3}))?$`)

// seq counts in whole multiples of its last decimal place, so it is exact.
func seq(p *proc.Proc, f flags.Set) error {
	if err := f.Need(1, 3); err != nil {
		return err
	}
	given := f.Operands
	texts := [3]string{"1", "1", given[len(given)-1]}
	copy(texts[:], given[:len(given)-1])
	var places [3]int
	for i, text := range texts {
		m := decimal.FindStringSubmatch(text)
		if m == nil {
			return fmt.Errorf("invalid floating point argument: '%s'", text)
		}
		exponent, _ := strconv.Atoi(m[3])
		places[i] = max(len(m[1]+m[2])-exponent, 0)
	}
	shown := max(places[0], places[1])
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(shown, places[2]))), nil)
	var scaled [3]*big.Int
	for i, text := range texts {
		n, _ := new(big.Rat).SetString(text)
		scaled[i] = n.Mul(n, new(big.Rat).SetInt(unit)).Num()
	}
	n, step, last := scaled[0], scaled[1], scaled[2]
	if step.Sign() == 0 {
		return fmt.Errorf("invalid Zero increment value: '%s'", texts[1])
	}
	whole := unit.BitLen() == 1
	spell := func(out []byte, n *big.Int) []byte {
		if whole && n.IsInt64() {
			return strconv.AppendInt(out, n.Int64(), 10)
		}
		return append(out, new(big.Rat).SetFrac(n, unit).FloatString(shown)...)
	}
	if f.Has("f") {
		before, directive, _ := strings.Cut(f.Value("f", ""), "%")
		d, after, err := format.ParseDirective(directive, nil)
		if err != nil || !strings.Contains("eEfFgG", after[:1]) || f.Has("w") {
			return fmt.Errorf("invalid format '%s'", f.Value("f", ""))
		}
		spell = func(out []byte, n *big.Int) []byte {
			value, _ := new(big.Rat).SetFrac(n, unit).Float64()
			return append(d.Float(append(out, before...), after[0], value), strings.ReplaceAll(after[1:], "%%", "%")...)
		}
	}
	width := 0
	if f.Has("w") {
		width = max(len(spell(nil, n)), len(spell(nil, last)))
	}
	var out []byte
	for separator, first := f.Value("s", "\n"), true; n.Cmp(last) != step.Sign() && p.Err() == nil; first = false {
		if !first {
			p.Print(separator)
		}
		if out = spell(out[:0], n); len(out) < width {
			out = slices.Insert(out, bytes.Count(out, []byte("-")), bytes.Repeat([]byte("0"), width-len(out))...)
		}
		p.Put(out)
		n.Add(n, step)
	}
	if out != nil {
		p.Print("\n")
	}
	return nil
}

func yes(p *proc.Proc, f flags.Set) error {
	line := "y\n"
	if len(f.Operands) > 0 {
		line = strings.Join(f.Operands, " ") + "\n"
	}
	for lines := strings.Repeat(line, 1+4096/len(line)); p.Err() == nil; {
		p.Print(lines)
	}
	return nil
}
