package routine

import (
	"errors"
	"fmt"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// frame is the state of one call.
type frame struct {
	*Program
	buffers
	host Host
	out  *types.Column
	// emitted has the fields of the rows in out that consist of OUT parameters.
	emitted []*types.Column
	// tables has the names of a trigger's transition tables, whose rows follow the variables in values.
	tables tableNames

	at       place
	rowCount int64
	caught   *pgerr.Error // what the innermost running handler has caught
	resolver resolver     // of the running statement
}

// buffers is the memory that one call leaves to the next.
type buffers struct {
	values  []*types.Column
	types   []types.Field   // as declared; a record's value has a more exact one
	own     []*types.Column // by variable: where set writes
	sole    []eval.Sole     // by variable
	results []*types.Column // by query
}

type tableNames struct{ new, old string }

func (p *Program) newFrame(host Host, out *types.Column) *frame {
	f, n := p.idle, len(p.variables)
	if p.idle = nil; f == nil {
		f = &frame{buffers: buffers{
			make([]*types.Column, n), make([]types.Field, n), make([]*types.Column, n),
			make([]eval.Sole, n), make([]*types.Column, len(p.fragments)),
		}}
	}
	*f = frame{Program: p, buffers: f.buffers, host: host, out: out}
	f.values = f.values[:n]
	for i := range f.values {
		f.values[i], f.types[i], f.sole[i] = nil, types.Field{Typmod: types.NoTypmod}, eval.Sole{}
	}
	return f
}

// writable gives a variable a column of type t that nothing else uses, and returns it.
func (f *frame) writable(slot int, t *types.Type) *types.Column {
	if f.own[slot] == nil || f.own[slot].Type != t {
		f.own[slot] = t.Null()
	}
	f.values[slot] = f.own[slot]
	return f.own[slot]
}

// set makes a variable a copy of one row of src.
func (f *frame) set(slot int, src *types.Column, row int) {
	f.writable(slot, src.Type).Set(0, src, row)
}

func (f *frame) setRow(slot int, row types.Row) { overwrite(f.writable(slot, row.Type), row) }

// define gives a variable the type t and the value v.
func define[T any](f *frame, slot int, t types.Of[T], v T) {
	f.types[slot].Type = t.Type
	overwrite(f.writable(slot, t.Type), v)
}

func overwrite[T any](c *types.Column, v T) {
	c.Reset(1)
	types.Values[T](c)[0] = v
}

func (f *frame) setFound(found bool) { define(f, f.found, types.Bool, found) }

// place is where in a body something happens.
type place struct {
	line int    // in a SQL function, the number of the statement
	what string // "at RAISE"
}

func (f *frame) run() error {
	err := f.body(f)
	if err == nil || errors.Is(err, errReturn) {
		f.idle = f
		return nil
	}
	return within(err, f.context())
}

// context names the running statement as PostgreSQL's CONTEXT lines do.
func (f *frame) context() string {
	switch {
	case f.function.Language == catalog.SQL:
		return fmt.Sprintf(`SQL function "%s" statement %d`, f.function.Name.Name, f.at.line)
	case f.at.line == 0:
		return "PL/pgSQL function " + f.function.Signature() + f.at.what
	}
	return fmt.Sprintf("PL/pgSQL function %s line %d %s", f.function.Signature(), f.at.line, f.at.what)
}
