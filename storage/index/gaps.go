package index

import "slices"

const (
	// missesPerGap is how many dead rows readers step over before a commit looks for a gap, and how long
	// a gap is at least.
	missesPerGap = 16
	mostGaps     = 16
)

// gaps is stretches of a run whose rows are all dead, and which Spans leaves out. Without them, each
// worker of a queue would step over all the jobs that have been done since the last merge.
type gaps struct {
	stretches []stretch // in order, and apart
	misses    int64     // of the run, when they were last looked for
}

type stretch struct{ lo, hi int }

// Skipping returns the runs with a gap wherever readers keep meeting dead rows. It overwrites rs.
func (rs Runs) Skipping(dead Dead) Runs {
	for i, r := range rs {
		var known gaps
		if r.gaps != nil {
			known = *r.gaps
		}
		if misses := r.misses.Load(); misses >= known.misses+missesPerGap {
			rs[i] = r.version(r.shift, &gaps{r.widened(known.stretches, dead), misses}, misses)
		}
	}
	return rs
}

// widened returns known together with the dead rows around the last that was missed.
func (r *Run) widened(known []stretch, dead Dead) []stretch {
	at := int(r.lastMissed.Load())
	after := len(known)
	for after > 0 && known[after-1].lo >= at {
		after--
	}
	before, gap := after, stretch{at, at}
	for more := true; more; {
		switch {
		case before > 0 && known[before-1].hi >= gap.lo:
			before--
			gap = stretch{known[before].lo, max(gap.hi, known[before].hi)}
		case after < len(known) && known[after].lo <= gap.hi:
			gap.hi, after = known[after].hi, after+1
		case gap.lo > 0 && dead(r.ID(gap.lo-1)):
			gap.lo--
		case gap.hi < r.Len() && dead(r.ID(gap.hi)):
			gap.hi++
		default:
			more = false
		}
	}
	if before == after && (gap.hi-gap.lo < missesPerGap || len(known) == mostGaps) {
		return known
	}
	return slices.Concat(known[:before], []stretch{gap}, known[after:])
}
