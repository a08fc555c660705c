package types

import "github.com/pgflat/pgflat/internal/lists"

// A Parser reads a run of values of one type. Its short arrays and its rows share their memory, so none may be
// used before the last is read. A nil Parser reads values that share nothing.
type Parser struct {
	Expected int // about how many values there are

	parts []Parser // for the fields of a row, or the elements of an array
	next  Row      // whose fields come next in its columns

	// Arrays are read into scratch and then frozen in a block, so that the collector has nothing to do for each.
	scratch *Column
	freezer freezer
	block   block
	tried   bool // to make scratch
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

// elementsFor returns an empty column for about n elements of the next array.
func (p *Parser) elementsFor(elem *Type, n int) *Column {
	const mostShared = 64
	if !p.isRun() || n > mostShared {
		return elem.NewColumn(n)
	}
	if !p.tried {
		var ok bool
		if p.freezer, ok = freezerOf(elem); ok && isBuiltIn(elem) {
			p.scratch = elem.NewColumn(mostShared)
		}
		p.tried = true
	}
	if p.scratch == nil {
		return elem.NewColumn(n)
	}
	p.scratch.Reset(0)
	return p.scratch
}

// array returns the list of what has been appended to such a column.
func (p *Parser) array(elements *Column) Array {
	const blockBytes = 32 << 10
	if p == nil || elements != p.scratch {
		return NewArray(elements)
	}
	size, ok := p.freezer.listSize(elements)
	if !ok || size > blockBytes/8 {
		return NewArray(elements.Clone(0, elements.Len()))
	}
	if !p.block.hasRoom(size) {
		p.block = newBlock(min(p.Expected*size, blockBytes))
	}
	return NewArray(p.freezer.copyList(&p.block, elements.Type, elements))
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
