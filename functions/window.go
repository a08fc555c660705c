package functions

import (
	"iter"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Span is the rows from Start to End-1.
type Span struct{ Start, End int }

// Len returns the number of rows.
func (s Span) Len() int { return s.End - s.Start }

// Frame is the rows of a window frame: one span, or up to three once some rows are excluded.
type Frame [3]Span

// Len returns the number of rows.
func (f *Frame) Len() int { return f[0].Len() + f[1].Len() + f[2].Len() }

// Without yields, in order, the stretches of f that other lacks.
func (f *Frame) Without(other *Frame) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for _, rest := range f {
			for _, cut := range other {
				if cut.Len() == 0 || cut.Start >= rest.End || cut.End <= rest.Start {
					continue
				}
				if cut.Start > rest.Start && !yield(Span{rest.Start, cut.Start}) {
					return
				}
				rest.Start = min(cut.End, rest.End)
			}
			if rest.Len() > 0 && !yield(rest) {
				return
			}
		}
	}
}

// WindowRow is one row among all those that a window sees, which Columns holds the arguments of.
type WindowRow struct {
	Row
	Partition, Peers Span
	// PeerGroup counts the groups of peers that come before this row's in the partition.
	PeerGroup int
	Frame     Frame // set only for a function that is Framed
}

// WindowFunction appends its value for a row to out.
type WindowFunction struct {
	Append func(r *WindowRow, out *types.Column) error
	// Framed is set if the function depends on the frame, rather than on the partition alone.
	Framed bool
}

// Windowed returns a window function. It is given NULL arguments like any other.
func Windowed(name string, args []*types.Type, result types.Ref, f WindowFunction) Builtin {
	b := Declare(expr.Window, name, args, result).AcceptsNull()
	b.Window = f
	return b
}
