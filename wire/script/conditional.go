package script

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pgflat/pgflat/internal/types"
)

// A conditional is an \if whose \endif is yet to come.
type conditional struct {
	active  bool // the current branch runs
	settled bool // no later branch can
	inElse  bool
}

// skipping reports whether the source is in a branch that does not run.
func (s *source) skipping() bool {
	return len(s.conditionals) > 0 && !s.conditionals[len(s.conditionals)-1].active
}

// branch is \if, \elif, \else or \endif. A statement may go on across them.
func (s *session) branch(name, text string, before statement) error {
	source := s.source()
	if !source.skipping() {
		source.interrupted = before.sql
	}
	if name == "if" {
		source.conditionals = append(source.conditionals, conditional{settled: source.skipping()})
	}
	last := len(source.conditionals) - 1
	if last < 0 {
		return fmt.Errorf(`\%s: no matching \if`, name)
	}
	c := &source.conditionals[last]
	if c.inElse && name != "endif" {
		return fmt.Errorf(`\%s: cannot occur after \else`, name)
	}
	c.active, c.inElse = !c.settled, name == "else"
	args, rest, err := s.arguments(text)
	if err == nil && c.active && (name == "if" || name == "elif") {
		c.active, err = parseBool(strings.Join(args, " "))
	}
	if c.settled = c.settled || c.active; name == "endif" {
		source.conditionals = source.conditionals[:last]
	}
	if source.putBack(rest); !source.skipping() {
		source.putBack(source.interrupted + "\n")
	}
	return err
}

// skip passes over a statement in a branch that does not run.
func (s *source) skip(st statement) (err error) {
	if st.copiesIn {
		s.takeLine()
		_, err = io.Copy(io.Discard, &copyData{source: s})
	}
	return err
}

var errOpenConditional = errors.New(`the file ends inside \if: \endif is missing`)

func parseBool(text string) (bool, error) {
	value, err := types.Bool.Def().ParseText(nil, []byte(text))
	if err != nil {
		return false, fmt.Errorf("unrecognized value %q: Boolean expected", text)
	}
	return value, nil
}
