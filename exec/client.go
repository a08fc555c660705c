package exec

import (
	"io"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Client takes what a session's statements yield.
type Client interface {
	// Describe announces the rows of a simple query.
	Describe(columns []Column, formats Formats)
	// Rows takes a batch, which it must not keep.
	Rows(ctx *types.Context, batch *types.Batch, formats Formats) error
	// Complete ends a statement with its command tag, which is empty for an empty query.
	Complete(tag string)
	Notice(notice *pgerr.Error)

	CopyIn(columns int, binary bool) io.Reader
	CopyOut(columns int, binary bool)
	CopyData(row []byte) error
	CopyDone()

	// Terminate drops the client, and Wake tells it of Notifications. Unlike the others, they may be
	// called from any goroutine.
	Wake()
	Terminate(reason *pgerr.Error)
}

// Column describes a column of a result. A domain appears as its base type.
type Column struct {
	types.Field
	// The table column that it shows unchanged, or zeros.
	Table  types.OID
	Number int16
}

// Description is the shape of a statement or portal.
type Description struct {
	Params  []types.OID
	Columns []Column // nil if it returns no rows; a row may also have no columns
	Formats Formats
}

// Formats holds a code for each value, or one for all, or none if all are text.
type Formats []int16

const (
	textFormat   = 0
	binaryFormat = 1
)

// Binary reports whether value i is in binary.
func (f Formats) Binary(i int) bool { return len(f) > 0 && f[min(i, len(f)-1)] == binaryFormat }

func (f Formats) fit(values int) bool { return len(f) <= 1 || len(f) == values }

func (f Formats) checkCodes() error {
	for _, code := range f {
		if code != textFormat && code != binaryFormat {
			return pgerr.New(pgerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
	}
	return nil
}

// resultColumns describes the rows of q, or returns nil for a write without RETURNING.
func resultColumns(q *expr.Query) []Column {
	if _, writes := q.From.(*expr.Write); writes && len(q.Outputs) == 0 {
		return nil
	}
	columns := make([]Column, len(q.Outputs))
	for i, output := range q.Outputs {
		field := types.Field{Name: output.Name, Type: output.Expr.Type, Typmod: output.Expr.Typmod}
		for field.Type.Base != nil {
			field.Type, field.Typmod = field.Type.Base, field.Type.BaseTypmod
		}
		columns[i] = Column{field, output.Table, output.Column}
	}
	return columns
}

func textColumns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Field = types.Field{Name: name, Type: types.Text.Type, Typmod: types.NoTypmod}
	}
	return columns
}
