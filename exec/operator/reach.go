package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/sql/plan"
)

// reach is how many times its limit the Driver of a sort yields.
type reach struct {
	sort   *plan.Sort
	bounds bounds
	needed int64 // by those
	factor int64
	cut    bool // whether it has left rows out
	given  int  // how many of its first rows the sort has the outcome of, and need not be yielded again
	lost   bool // whether the sort's Fallback is to be read instead
}

func (r *reach) restart() (err error) {
	*r = reach{sort: r.sort, bounds: r.bounds, factor: 1}
	r.needed, err = r.bounds.needed()
	r.lost = r.exceeds(r.needed)
	return err
}

// exceeds reports whether the Fallback is quicker than so many rows of the driver.
func (r *reach) exceeds(rows int64) bool { return r.sort.Fallback != nil && rows > r.sort.Patience }

// resumes reports whether the next reading of the input adds to the last. r may be nil.
func (r *reach) resumes() bool { return r != nil && r.given > 0 }

// note takes the outcome of a walk, which has found so many more rows or has given up for a scan of so
// many. It reports whether this reading is to end with none, so that the next starts afresh.
func (r *reach) note(rows int, found bool) (abandoned bool) {
	if found {
		r.given += rows
		return false
	}
	if r.lost = r.exceeds(int64(rows)); r.lost || r.resumes() {
		r.given, r.cut = 0, true
		return true
	}
	return false
}

// extend reports whether reading the input again would give more rows than it has found of those needed.
func (r *reach) extend(found int64) bool {
	needed := r.needed
	if !r.cut || found >= needed {
		return false
	}
	last := r.factor
	switch r.cut = false; {
	case found == 0:
		r.factor *= 4
	case r.resumes(): // to fall short wastes little, so a few rows found are not trusted far
		r.factor += max(1, r.factor/2, r.factor*min(needed-found, min(2+found, 12)*found)/found)
	default:
		r.factor *= 1 + min(needed/found, 12)*5/4
	}
	r.factor += max(0, int64(r.given)/needed-last) // for the ties that came on top
	if r.sort.Fallback != nil {
		r.factor = min(r.factor, r.sort.Patience/needed)
		r.lost = r.lost || r.factor <= last
	}
	return true
}

// fallback is the other input of a sort, which is built only if it comes to that.
type fallback struct {
	builder
	frame eval.Frame
	node  plan.Node
	input operator
}

func (f *fallback) operator() operator {
	if f.input == nil {
		defer f.scope.Enter(f.frame)()
		f.input = f.build(f.node)
	}
	return f.input
}
