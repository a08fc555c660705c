package routine

import (
	"fmt"
	"strconv"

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

	at       *place
	epoch    int  // the host's, or 0 if that may have changed
	rounds   uint // of all loops
	rowCount int64
	caught   *pgerr.Error // what the innermost running handler has caught
	resolver resolver     // of the running statement
}

// buffers is the memory that one call leaves to the next.
type buffers struct {
	values      []*types.Column
	types       []types.Field   // as declared; a record's value has a more exact one
	own         []*types.Column // by variable: where set writes
	sole        []eval.Sole     // by variable
	tapes       []tape          // by fragment
	conversions []*conversion
	nulls       types.Row
	layout      int // counts the changes of own, and of their types
}

type tableNames struct{ new, old string }

// newFrame returns a frame whose variables have no values. It may be released for another call.
func (p *Program) newFrame(host Host, out *types.Column) (f *frame) {
	n := len(p.variables)
	if last := len(p.idle) - 1; last >= 0 {
		f, p.idle = p.idle[last], p.idle[:last]
	} else {
		f = &frame{Program: p, buffers: buffers{
			values: make([]*types.Column, n), types: make([]types.Field, n), own: make([]*types.Column, n),
			sole: make([]eval.Sole, n), tapes: make([]tape, len(p.fragments)),
		}}
	}
	f.host, f.out, f.emitted, f.tables, f.at, f.epoch, f.rowCount = host, out, nil, tableNames{}, &nowhere, 0, 0
	f.values = f.values[:n]
	for i := range f.values {
		f.values[i], f.types[i].Type, f.types[i].Typmod = nil, nil, types.NoTypmod
		f.sole[i].Release()
	}
	return f
}

func (f *frame) release() {
	const mostIdle = 64 // a deep recursion must not leave all of its frames behind
	if f.out, f.emitted = nil, nil; len(f.idle) < mostIdle {
		f.idle = append(f.idle, f)
	}
}

// now returns the host's epoch.
func (f *frame) now() int {
	if f.epoch == 0 {
		f.epoch = f.host.Epoch()
	}
	return f.epoch
}

// unsettle must follow whatever may change the session.
func (f *frame) unsettle() { f.epoch = 0 }

// writable gives a variable a column of type t that nothing else uses, and returns it.
func (f *frame) writable(slot int, t *types.Type) *types.Column {
	if own := f.values[slot]; own != nil && own.Type == t {
		return own
	}
	return f.retype(slot, t)
}

// retype keeps the column where it can, as tapes read from it.
func (f *frame) retype(slot int, t *types.Type) *types.Column {
	own := f.own[slot]
	if own == nil || own.Type != t {
		if f.layout++; own == nil || !isRow(own.Type) || !isRow(t) {
			own = t.Null()
		}
		own.Type, f.own[slot] = t, own
	}
	f.values[slot] = own
	return own
}

// set makes a variable a copy of one row of src.
func (f *frame) set(slot int, src *types.Column, row int) {
	c := f.writable(slot, src.Type)
	if !src.IsNull(row) {
		c.ClearNulls()
	}
	c.Set(0, src, row)
}

func (f *frame) setNull(slot int, t *types.Type) { f.writable(slot, t).SetNull(0) }

func (f *frame) setRow(slot int, row types.Row) { overwrite(f.writable(slot, row.Type), row) }

// define gives a variable the type t and the value v.
func define[T any](f *frame, slot int, t types.Of[T], v T) {
	f.types[slot].Type = t.Type
	overwrite(f.writable(slot, t.Type), v)
}

// defineAs gives a variable the type and the one row of value.
func (f *frame) defineAs(slot int, value *types.Column) {
	f.types[slot].Type = value.Type
	f.set(slot, value, 0)
}

func overwrite[T any](c *types.Column, v T) {
	c.ClearNulls()
	types.Values[T](c)[0] = v
}

func (f *frame) setFound(found bool) { define(f, f.found, types.Bool, found) }

// place is where in a body something happens.
type place struct {
	line int    // in a SQL function, the number of the statement
	what string // "at RAISE"
}

var nowhere place

// run runs the body and releases the frame.
func (f *frame) run() error {
	err := f.body(f)
	if f.release(); err == nil || jumpOf(err) != nil {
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
		return "PL/pgSQL function " + f.signature + f.at.what
	}
	return "PL/pgSQL function " + f.signature + " line " + strconv.Itoa(f.at.line) + " " + f.at.what
}
