package command

import (
	"bytes"
	"cmp"
	"strconv"
	"unicode/utf8"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// search is grep's way through one file.
type search struct {
	*grepper
	label string

	count          int
	number, offset int // of the last line, and of the next
	isBinary       bool
	withheld       bool // a match was not shown, being binary
	earlier        []heldLine
	owed           int // lines of context still to show
	lastShown      int
}

type heldLine struct {
	text           []byte
	number, offset int
}

func (s *search) finished() bool {
	switch s.mode {
	case "q", "l", "L":
		return s.count > 0 || s.most == 0
	}
	return s.count >= s.most && s.owed == 0 || s.withheld && s.isBinary
}

func (s *search) run(in *proc.Input) error {
	scanner := s.p.Scan(in, s.delim)
	for !s.finished() && s.re.Err() == nil {
		block := scanner.Block()
		if block == nil {
			break
		}
		// Only output in lines needs to know, or being told to skip such a file.
		if s.binary != "text" && s.delim != 0 && (s.mode == "" || s.binary != "binary") && bytes.IndexByte(block, 0) >= 0 {
			if s.isBinary = true; s.binary != "binary" {
				s.count = 0
				return nil
			}
		}
		if rest := s.block(block); len(rest) > 0 {
			scanner.Release()
			in.Unread(rest)
		}
	}
	if s.withheld && s.binary == "binary" {
		s.p.Warn("%s: binary file matches", s.label)
	}
	return cmp.Or(scanner.Err, s.re.Err())
}

// block searches whole lines, and returns those that it had no need of.
func (s *search) block(block []byte) []byte {
	for len(block) > 0 && !s.finished() && s.p.Err() == nil {
		if !s.invert && s.before == 0 && s.owed == 0 {
			skipped := len(block)
			if i := s.re.Candidate(block); i >= 0 {
				skipped = bytes.LastIndexByte(block[:i], s.delim) + 1
			}
			if s.numbered || s.separator != "" {
				s.number += bytes.Count(block[:skipped], []byte{s.delim})
			}
			if s.offset, block = s.offset+skipped, block[skipped:]; len(block) == 0 {
				break
			}
		}
		end := bytes.IndexByte(block, s.delim)
		if end < 0 {
			end = len(block)
		}
		s.number++
		s.line(heldLine{block[:end], s.number, s.offset})
		s.offset, block = s.offset+end+1, block[min(end+1, len(block)):]
	}
	return block
}

func (s *search) line(l heldLine) {
	switch selected := s.count < s.most && s.re.Match(l.text) != s.invert; {
	case selected:
		if s.count++; s.mode != "" {
			return
		}
		for _, earlier := range s.earlier {
			s.show(earlier, '-')
		}
		s.earlier, s.owed = s.earlier[:0], s.after
		s.show(l, ':')
	case s.owed > 0:
		s.owed--
		s.show(l, '-')
	case s.before > 0:
		if s.earlier = append(s.earlier, l); len(s.earlier) > s.before {
			s.earlier = s.earlier[1:]
		} else {
			_ = s.p.Hold(len(l.text) + lineWeight) // which ends the script if it fails
		}
	}
}

func (s *search) show(l heldLine, mark byte) {
	if s.isBinary || s.binary != "text" && !s.only && !utf8.Valid(l.text) {
		s.withheld = true
		return
	}
	if s.separator != "" && s.printed && (s.lastShown == 0 || l.number > s.lastShown+1) {
		s.p.Print(s.separator)
	}
	s.lastShown, s.printed = l.number, true
	if !s.only {
		s.put(l, mark)
	} else if mark == ':' && !s.invert {
		for m := range s.re.All(l.text) {
			if m[1] > m[0] {
				s.put(heldLine{l.text[m[0]:m[1]], l.number, l.offset + m[0]}, mark)
			}
		}
	}
}

func (s *search) put(l heldLine, mark byte) {
	if s.named {
		s.putLabel(mark)
	}
	var digits [20]byte
	if s.numbered {
		s.p.PutLine(strconv.AppendInt(digits[:0], int64(l.number), 10), mark)
	}
	if s.offsets {
		s.p.PutLine(strconv.AppendInt(digits[:0], int64(l.offset), 10), mark)
	}
	s.p.PutLine(l.text, s.delim)
}

func (s *search) putLabel(end byte) {
	if s.f.Has("Z") {
		end = 0
	}
	s.p.Print(s.label, string(rune(end)))
}
