package functions

import (
	"errors"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Kernel computes out[i] from row i of args, for each i in rows. out comes long enough, with none
// of those rows NULL. A strict function is given only rows without a NULL argument: the caller
// handles the others.
type Kernel func(args []*types.Column, rows types.Selection, out *types.Column) error

// ErrNull is the error by which a function returns NULL.
var ErrNull = errors.New("NULL result")

// Vectorized returns a function with a loop of its own, for a measured hot spot.
func Vectorized(name string, args []*types.Type, result types.Ref, newKernel func(*Site) Kernel) Builtin {
	b := Declare(expr.Scalar, name, args, result)
	b.NewKernel = newKernel
	return b
}

func stateless(kernel Kernel) func(*Site) Kernel { return func(*Site) Kernel { return kernel } }

// nullOr turns ErrNull into a NULL in out, and returns any other error.
func nullOr(err error, out *types.Column, row int32) error {
	if errors.Is(err, ErrNull) {
		out.SetNull(int(row))
		return nil
	}
	return err
}

// Strict1 returns the function f of one argument.
func Strict1[A, R any](name string, a types.Of[A], result types.Of[R], f func(A) (R, error)) Builtin {
	row := Vectorized(name, Args(a), result, stateless(func(args []*types.Column, rows types.Selection, out *types.Column) (err error) {
		x, r := types.Values[A](args[0]), types.Values[R](out)
		for _, i := range rows {
			if r[i], err = f(x[i]); err != nil && nullOr(err, out, i) != nil {
				return err
			}
		}
		return nil
	}))
	row.NewDirect = func(args []*types.Column, out *types.Column) func() error {
		x, r := &types.Values[A](args[0])[0], &types.Values[R](out)[0]
		return func() (err error) { *r, err = f(*x); return err }
	}
	return row
}

// Strict2 returns the function f of two arguments.
func Strict2[A, B, R any](name string, a types.Of[A], b types.Of[B], result types.Of[R], f func(A, B) (R, error)) Builtin {
	row := Vectorized(name, Args(a, b), result, stateless(func(args []*types.Column, rows types.Selection, out *types.Column) (err error) {
		x, y, r := types.Values[A](args[0]), types.Values[B](args[1]), types.Values[R](out)
		for _, i := range rows {
			if r[i], err = f(x[i], y[i]); err != nil && nullOr(err, out, i) != nil {
				return err
			}
		}
		return nil
	}))
	row.NewDirect = func(args []*types.Column, out *types.Column) func() error {
		x, y, r := &types.Values[A](args[0])[0], &types.Values[B](args[1])[0], &types.Values[R](out)[0]
		return func() (err error) { *r, err = f(*x, *y); return err }
	}
	return row
}

// Strict3 returns the function f of three arguments.
func Strict3[A, B, C, R any](name string, a types.Of[A], b types.Of[B], c types.Of[C], result types.Of[R], f func(A, B, C) (R, error)) Builtin {
	row := Vectorized(name, Args(a, b, c), result, stateless(func(args []*types.Column, rows types.Selection, out *types.Column) (err error) {
		x, y, z, r := types.Values[A](args[0]), types.Values[B](args[1]), types.Values[C](args[2]), types.Values[R](out)
		for _, i := range rows {
			if r[i], err = f(x[i], y[i], z[i]); err != nil && nullOr(err, out, i) != nil {
				return err
			}
		}
		return nil
	}))
	row.NewDirect = func(args []*types.Column, out *types.Column) func() error {
		x, y, z, r := &types.Values[A](args[0])[0], &types.Values[B](args[1])[0], &types.Values[C](args[2])[0], &types.Values[R](out)[0]
		return func() (err error) { *r, err = f(*x, *y, *z); return err }
	}
	return row
}

// Pure1 is Strict1 for a function that cannot fail.
func Pure1[A, R any](name string, a types.Of[A], result types.Of[R], f func(A) R) Builtin {
	return Strict1(name, a, result, func(x A) (R, error) { return f(x), nil })
}

// Pure2 is Strict2 for a function that cannot fail.
func Pure2[A, B, R any](name string, a types.Of[A], b types.Of[B], result types.Of[R], f func(A, B) R) Builtin {
	return Strict2(name, a, b, result, func(x A, y B) (R, error) { return f(x, y), nil })
}

// Row is the arguments of one call: position Index in Columns. The columns are reused, so keep
// values and not the Row. It is two words, as Go keeps no more than four in registers.
type Row struct {
	*Calls
	Index int
}

// Calls is the arguments of all the rows of a batch, which share it.
type Calls struct {
	*Site
	Columns []*types.Column
}

// Arg returns argument n, which is of Go type T and not NULL.
func Arg[T any](r Row, n int) T { return types.Values[T](r.Columns[n])[r.Index] }

// ArgOr returns argument n, or fallback for an overload with fewer arguments.
func ArgOr[T any](r Row, n int, fallback T) T {
	if n >= len(r.Columns) {
		return fallback
	}
	return Arg[T](r, n)
}

// WithoutFirst returns the other arguments, which it keeps in spare.
func (r Row) WithoutFirst(spare *Calls) Row {
	*spare = Calls{r.Site, r.Columns[1:]}
	return Row{spare, r.Index}
}

// IsNull reports whether argument n is NULL.
func (r Row) IsNull(n int) bool { return r.Columns[n].IsNull(r.Index) }

// Rowwise returns a function that needs its session, NULLs, or any number or type of arguments.
func Rowwise[R any](name string, args []*types.Type, result types.Of[R], f func(Row) (R, error)) Builtin {
	return Stateful(name, args, result, func(*Site) func(Row) (R, error) { return f })
}

// Stateful is Rowwise for a function that keeps something between rows, such as a compiled pattern.
func Stateful[R any](name string, args []*types.Type, result types.Of[R], newFunc func(*Site) func(Row) (R, error)) Builtin {
	return Vectorized(name, args, result, func(site *Site) Kernel {
		f, calls := newFunc(site), &Calls{Site: site}
		return func(args []*types.Column, rows types.Selection, out *types.Column) (err error) {
			r := types.Values[R](out)
			calls.Columns = args
			for _, i := range rows {
				if r[i], err = f(Row{calls, int(i)}); err != nil && nullOr(err, out, i) != nil {
					return err
				}
			}
			return nil
		}
	})
}

// Memo remembers the result for the last key, as a pattern is usually the same for every row.
func Memo[K comparable, V any](compute func(K) (V, error)) func(K) (V, error) {
	var (
		lastKey K
		last    V
		known   bool
	)
	return func(key K) (V, error) {
		if known && key == lastKey {
			return last, nil
		}
		v, err := compute(key)
		lastKey, last, known = key, v, err == nil
		return v, err
	}
}
