package plan

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Lookahead is what the value of a window call may depend on, after the current row.
type Lookahead struct {
	Rows      int64
	Peers     bool
	Partition bool // implies Peers
}

// Lookahead returns that of all the calls together.
func (n *Window) Lookahead() (all Lookahead) {
	for _, call := range n.Calls {
		one := lookahead(call)
		all = Lookahead{max(all.Rows, one.Rows), all.Peers || one.Peers, all.Partition || one.Partition}
	}
	return all
}

func lookahead(call *expr.WindowCall) Lookahead {
	direction := directions[call.Func.Name]
	switch end := call.Frame.End; {
	case ranks(call):
		return Lookahead{}
	case call.Func.Class != expr.Window || builtin.Of(call.Func).Window.Framed:
		if end.Kind == expr.CurrentRow {
			peers := call.Frame.Mode != expr.RowsFrame
			return Lookahead{Peers: peers, Partition: peers && len(call.OrderBy) == 0}
		}
		if call.Frame.Mode != expr.RowsFrame {
			break
		}
		if distance, known := constantCount(end.Offset); known {
			return Lookahead{Rows: max(0, min(distance, math.MaxInt32))}
		}
	case direction != 0 && len(call.Args) == 1:
		return Lookahead{Rows: max(0, direction)}
	case direction != 0 && isInt4Constant(call.Args[1]):
		return Lookahead{Rows: max(0, direction*int64(types.Values[int32](call.Args[1].Value)[0]))}
	}
	return Lookahead{Peers: true, Partition: true}
}

var directions = map[string]int64{"lag": -1, "lead": 1}

func ranks(call *expr.WindowCall) bool {
	return call.Func.Class == expr.Window && slices.Contains([]string{"row_number", "rank", "dense_rank"}, call.Func.Name)
}

// pinLookahead replaces the parameters on which lookahead depends with their values.
func (p *planner) pinLookahead(call *expr.WindowCall) {
	if call.Frame.Mode == expr.RowsFrame {
		call.Frame.End.Offset = p.pinned(call.Frame.End.Offset)
	}
	if directions[call.Func.Name] != 0 && len(call.Args) > 1 {
		call.Args[1] = p.pinned(call.Args[1])
	}
}
