package functions

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Generator starts one call of a set-returning function. Its arguments last until the stream
// has first returned.
type Generator func(args Row) (Stream, error)

// Stream appends more rows to out, any number of them, and reports whether they were the last. out
// has a column for each of the Fields of the site's Result if that is a row type with fields, and
// one column otherwise.
type Stream func(out []*types.Column) (done bool, err error)

// Streaming returns a set-returning function that yields its rows a batch at a time.
func Streaming(name string, args []*types.Type, result types.Ref, start Generator) Builtin {
	b := Declare(expr.SetReturning, name, args, result)
	b.NewGenerator = func(*Site) Generator { return start }
	return b
}

// SetOf returns a set-returning function whose rows take no more room than its arguments, so that
// fill may append them all at once.
func SetOf(name string, args []*types.Type, result types.Ref, fill func(r Row, out []*types.Column) error) Builtin {
	return Streaming(name, args, result, func(r Row) (Stream, error) {
		return func(out []*types.Column) (bool, error) { return true, fill(r, out) }, nil
	})
}

// Series returns a set-returning function of one column. start returns a function that gives the
// next value, or false at the end.
func Series[R any](name string, args []*types.Type, result types.Of[R], start func(Row) (func() (R, bool, error), error)) Builtin {
	return Streaming(name, args, result, func(r Row) (Stream, error) {
		next, err := start(r)
		return func(out []*types.Column) (bool, error) {
			for range types.BatchSize {
				v, ok, err := next()
				if !ok || err != nil {
					return true, err
				}
				types.Append(out[0], v)
			}
			return false, nil
		}, err
	})
}
