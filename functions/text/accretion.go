package text

import (
	"strings"

	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/types"
)

// accretion is the memory for the results of one call site. A loop often makes each of them from the last
// and a little more. That is then written into spare memory around the last, which stays as it is.
type accretion struct {
	memory  []byte
	lo, hi  int // of the last result
	strings types.Strings
}

func (a *accretion) last() string {
	return raw.String(a.memory[a.lo:a.hi])
}

// begin makes the next result an empty one, with memory for size bytes to be added.
func (a *accretion) begin(size int) error {
	err := types.AllotSize(size)
	if err == nil {
		a.memory, a.lo, a.hi = a.strings.Buffer(size)[:size], 0, 0
	}
	return err
}

// widen returns room before and after the last result, which the caller fills to make the next.
func (a *accretion) widen(before, after int) (head, tail []byte, err error) {
	if before > a.lo || a.hi+after > len(a.memory) {
		last := a.last()
		size := before + len(last) + after
		spare := size/4 + 16
		if types.CheckSize(size+2*spare) != nil {
			spare = 0
		}
		front, back := spare*min(before+a.lo, 1), spare*min(after+len(a.memory)-a.hi, 1)
		if err := a.begin(front + size + back); err != nil {
			return nil, nil, err
		}
		a.lo = front + before
		a.hi = a.lo + copy(a.memory[a.lo:], last)
	}
	a.lo, a.hi = a.lo-before, a.hi+after
	return a.memory[a.lo : a.lo+before], a.memory[a.hi-after : a.hi], nil
}

// keep returns a copy of text.
func (a *accretion) keep(text []byte) (string, error) {
	const worthComparing = 256
	built, last := raw.String(text), a.last()
	before, after := 0, len(built)-len(last)
	switch {
	case len(last) >= worthComparing && strings.HasPrefix(built, last):
	case len(last) >= worthComparing && strings.HasSuffix(built, last):
		before, after = after, 0
	default:
		if err := a.begin(len(built)); err != nil {
			return "", err
		}
		after = len(built)
	}
	head, tail, err := a.widen(before, after)
	copy(head, built)
	copy(tail, built[len(built)-after:])
	return a.last(), err
}
