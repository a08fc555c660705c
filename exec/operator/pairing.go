package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// pairing assembles a batch from rows of a left and a right input.
type pairing struct {
	batch types.Batch
	// Each column is at one of these positions; the other is -1.
	leftAt, rightAt []int
}

func newPairing(columns, left, right []*expr.Expr) pairing {
	p := pairing{batch: types.Batch{Columns: newColumns(columns)}}
	for _, v := range columns {
		p.leftAt, p.rightAt = append(p.leftAt, eval.Position(left, v)), append(p.rightAt, eval.Position(right, v))
	}
	return p
}

func (p *pairing) reset() {
	resetColumns(p.batch.Columns)
	p.batch.Rows = nil
}

// append adds rows side by side. A side without rows, or a row that is alone, adds NULLs.
func (p *pairing) append(left []*types.Column, leftRows types.Selection, right []*types.Column, rightRows types.Selection) {
	n := max(len(leftRows), len(rightRows))
	for k, c := range p.batch.Columns {
		switch {
		case p.leftAt[k] >= 0 && leftRows != nil:
			c.AppendRows(left[p.leftAt[k]], leftRows)
		case p.leftAt[k] < 0 && rightRows != nil:
			c.AppendRows(right[p.rightAt[k]], rightRows)
		default:
			appendNulls(c, n)
		}
	}
	p.batch.Rows = types.FirstRows(len(p.batch.Rows) + n)
}

// gather is append to an empty batch.
func (p *pairing) gather(left []*types.Column, leftRows types.Selection, right []*types.Column, rightRows types.Selection) *types.Batch {
	p.reset()
	p.append(left, leftRows, right, rightRows)
	return &p.batch
}

func appendNulls(c *types.Column, n int) {
	for range n {
		c.AppendNull()
	}
}

// repeat returns n copies of row, in the memory of buffer.
func repeat(buffer types.Selection, row int32, n int) types.Selection {
	buffer = resized(buffer, n)
	for k := range buffer {
		buffer[k] = row
	}
	return buffer
}
