package types

import (
	"cmp"

	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// CheckLength fails if a string of that many bytes cannot be a value.
func CheckLength(size int) error {
	if size >= limit.ValueSize.Get()-lengthHeader {
		return pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large")
	}
	return nil
}

// CheckSize is CheckLength that also fails if the server lacks the memory. Call it as a buffer grows.
func CheckSize(size int) error {
	if err := CheckLength(size); err != nil {
		return err
	}
	return memory.Check(size)
}

// AllotSize is CheckSize for a string that the caller allocates at once.
func AllotSize(size int) error {
	if err := CheckLength(size); err != nil {
		return err
	}
	return memory.Allot(size)
}

// CheckBuffer is CheckSize in PostgreSQL's words for a value that is printed piece by piece.
func CheckBuffer(size int) error {
	if most := limit.ValueSize.Get() - 1; size > most {
		return pgerr.New(pgerr.ProgramLimitExceeded, "string buffer exceeds maximum allowed length (%d bytes)", most)
	}
	return memory.Check(size)
}

// bounded returns the buffer into which an array, a record or a row is being written, or panics with the
// *pgerr.Error of CheckBuffer or Poll. Their parts may be shared, and quotes double at each level, so what is
// written can be any number of times larger than the value.
func bounded(ctx *Context, dst []byte) []byte {
	if len(dst) >= memory.Large {
		checkPrinting(ctx, len(dst))
	}
	return dst
}

func checkPrinting(ctx *Context, size int) {
	if err := cmp.Or(CheckBuffer(size), ctx.Poll()); err != nil {
		panic(pgerr.From(err))
	}
}

// Varies reports whether values of t may be of any size.
func (t *Type) Varies() bool { return t.Len < 0 }

// LeastBytes is at most RowBytes, and takes no walk through an array or a record.
func (c *Column) LeastBytes(row int) int {
	if !c.Type.Varies() || c.IsNull(row) {
		return 0
	}
	switch values := c.data.(type) {
	case *slice[string]:
		return len((*values)[row])
	case *slice[Array]:
		if a := (*values)[row]; a.Len() > 0 {
			return a.Len() * a.Elem().ops.width()
		}
		return 0
	case *slice[Row]:
		return 0
	}
	return c.RowBytes(row)
}

// AllotElements fails unless an array can have that many elements of type t.
func (t *Type) AllotElements(count int) error {
	if count > MaxElements {
		return TooManyElements()
	}
	return memory.Allot(count * t.ops.width())
}

// checkInput fails for the input of a value that is too large to be read.
func checkInput(input []byte) error {
	if len(input) < memory.Large {
		return nil
	}
	return checkLargeInput(len(input))
}

func checkLargeInput(size int) error {
	const growth = 4 // a guess at what a parser needs; those that need more check for themselves
	return cmp.Or(CheckLength(size), memory.Check(growth*size))
}

// Depth returns how many records, arrays and domains enclose the innermost value of t.
func (t *Type) Depth() int { return t.depth }

func depthOf(fields []Field) (depth int) {
	for _, f := range fields {
		if depth = max(depth, f.Type.depth); f.Type.OID == recordOID {
			depth = max(depth, 1)
		}
	}
	return depth + 1
}

// Measure fails if a new row nests too deeply. Anonymous records do so ever more as a routine loops.
func (r *Row) Measure() error {
	r.depth = int32(r.nesting())
	return CheckDepth(int(r.depth))
}

func (r Row) nesting() int {
	depth := max(int(r.depth), r.Type.depth)
	for i := 0; r.depth == 0 && r.Type.depth != 1 && i < len(r.Columns); i++ {
		depth = max(depth, r.Columns[i].nesting(r.Index)+1)
	}
	return depth
}

// nesting is Type.Depth for one value.
func (c *Column) nesting(row int) int {
	depth := c.Type.depth
	switch {
	case c.Type.OID != recordOID && c.Type.OID != Record.Array.OID || c.IsNull(row):
	case c.Type.Elem == nil:
		depth = max(depth, Values[Row](c)[row].nesting())
	default:
		elements, lo, hi := Values[Array](c)[row].Span()
		for i := lo; i < hi; i++ {
			depth = max(depth, elements.nesting(i)+1)
		}
	}
	return depth
}

// CheckDepth fails if values would nest too deeply for the functions that walk them.
func CheckDepth(depth int) error {
	if most := limit.RowDepth.Get(); depth > most {
		return pgerr.TooDeep().WithDetail("Records, arrays and domains may nest at most %d deep.", most)
	}
	return nil
}
