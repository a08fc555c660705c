package functions

import (
	"time"

	"github.com/pgflat/pgflat/internal/types"
)

const (
	// FirstStride is the number of rows with which a Pace starts.
	FirstStride   = 4
	longestStride = 256
	// strideTime is how long a stride should take.
	strideTime = time.Millisecond
	// tooShortToGrow is less than the time in which a megabyte is written.
	tooShortToGrow = 30 * time.Microsecond
)

var clockStart = time.Now()

// Pace is for work on values that may be huge, of which a batch could take minutes. It goes through
// the rows in strides that suit their cost, and polls for cancellation between them.
type Pace struct{ stride int }

// Run calls work with each stride of rows, and then ifSlow, if set, unless the stride has been too
// quick to allocate much.
func (p *Pace) Run(env *Env, rows types.Selection, work, ifSlow func(stride types.Selection) error) error {
	if len(rows) == 1 { // which cannot afford the clock
		return work(rows)
	}
	if p.stride == 0 {
		p.stride = FirstStride
	}
	for start := time.Since(clockStart); len(rows) > 0; {
		stride := rows[:min(p.stride, len(rows))]
		err := work(stride)
		end := time.Since(clockStart)
		p.stride = min(8*p.stride, longestStride)
		if took := end - start; took >= tooShortToGrow && err == nil {
			p.stride = max(1, min(p.stride, int(time.Duration(len(stride))*strideTime/took)))
			if ifSlow != nil {
				err = ifSlow(stride)
			}
		}
		if err != nil {
			return err
		}
		if err := env.Interrupted(); err != nil {
			return err
		}
		rows, start = rows[len(stride):], end
	}
	return nil
}
