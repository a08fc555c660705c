package types

import "github.com/pgflat/pgflat/internal/lists"

// A Parser reads a run of values of one type. Its short arrays and its rows share their memory, so none may be
// used before the last is read. A nil Parser reads values that share nothing.
type Parser struct {
	Expected int // about how many values there are

	parts    []Parser // for the fields of a row, or the elements of an array
	next     Row      // whose fields come next in its columns
	elements *Column  // of the latest short arrays
}

// Parse appends to c the value that input spells or encodes, fitted to typmod as on assignment.
func (p *Parser) Parse(ctx *Context, c *Column, input []byte, typmod Typmod, binary bool) error {
	return c.Type.ops.parse(p, ctx, c, input, typmod, binary)
}

func (p *Parser) isRun() bool { return p != nil && p.Expected > 1 }

// part returns the parser for the i-th of count parts, which is of type t. Each value has about n of them.
func (p *Parser) part(i, count int, t *Type, n int) *Parser {
	switch {
	case t.depth == 0:
		return nil
	case !p.isRun() && n > 1:
		return &Parser{Expected: n}
	case !p.isRun():
		return nil
	case p.parts == nil:
		p.parts = make([]Parser, count)
	}
	p.parts[i].Expected = min(p.Expected*n, BatchSize)
	return &p.parts[i]
}

// elementsFor returns the column to which the elements of the next array, about n, are appended.
func (p *Parser) elementsFor(elem *Type, n int) *Column {
	const longestShared, mostShared = 64, 4 * BatchSize
	if !p.isRun() || n > longestShared {
		return elem.NewColumn(n)
	}
	if p.elements == nil || p.elements.Spare() < n {
		p.elements = elem.NewColumn(min(p.Expected*n, mostShared))
	}
	return p.elements
}

// row returns a row of t whose fields read appends to its columns.
func (p *Parser) row(t *Type, read func(Row) error) (Row, error) {
	if !p.isRun() {
		row := emptyRow(t, 1)
		return row, read(row)
	}
	if p.next.Type == nil || p.next.Index == BatchSize {
		p.next = emptyRow(t, min(p.Expected, BatchSize))
	}
	row := p.next
	if err := read(row); err != nil {
		for _, c := range row.Columns {
			c.Truncate(row.Index)
		}
		return Row{}, err
	}
	p.next.Index++
	return row, nil
}

// emptyRow returns a row of t whose columns are yet to be filled.
func emptyRow(t *Type, capacity int) Row {
	return Row{Type: t, Columns: lists.Map(t.Fields, func(f Field) *Column { return f.Type.NewColumn(capacity) })}
}

// field appends the i-th field of a row.
func (p *Parser) field(ctx *Context, r Row, i int, input []byte, binary bool) error {
	f := &r.Type.Fields[i]
	return p.part(i, len(r.Columns), f.Type, 1).Parse(ctx, r.Columns[i], input, f.Typmod, binary)
}
