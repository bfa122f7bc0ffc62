package config

import (
	"io/fs"
	"unicode/utf8"
)

// source is one configuration file.
type source struct {
	name   string      // as problems show it
	dir    string      // absolute; what its relative paths resolve against
	info   fs.FileInfo // nil if it was not read from the host
	parent *source     // the file that included it
	loader *loader

	text  []byte
	marks []Position // of every markEvery-th byte; made at the first need
}

// Marks keep the cost of a position constant, even in a generated file that is
// one line with a problem in each mount.
const markEvery = 128

func (s *source) position(offset int) Position {
	if s.marks == nil {
		at := Position{File: s.name, Line: 1, Column: 1}
		for i := 0; i <= len(s.text); i += markEvery {
			s.marks = append(s.marks, at)
			at = at.after(s.text[i:min(i+markEvery, len(s.text))])
		}
	}
	mark := offset / markEvery
	return s.marks[mark].after(s.text[mark*markEvery : offset])
}

func (p Position) after(text []byte) Position {
	for _, c := range text {
		if c == '\n' {
			p.Line, p.Column = p.Line+1, 1
		} else if utf8.RuneStart(c) {
			p.Column++
		}
	}
	return p
}
