package operator

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
)

// firstTie returns the position of the first of the places that tie with the one at last.
func (w *topWalk) firstTie(places []storage.Place, last int) (int, error) {
	for step := fewEntries; last > 0; step = min(4*step, types.BatchSize-1) {
		start := max(0, last-step)
		rows, ties, err := w.test(append(w.fetch.places[:0], places[start:last+1]...), true)
		if err != nil {
			return 0, err
		}
		for row := len(rows) - 1; row > 0; row-- {
			if !sameTuple(ties, row-1, ties, row) {
				return start + row, nil
			}
		}
		last = start
	}
	return 0, nil
}

// scanTies replaces the places that tie with the last by as many of those ties as a scan meets first.
// They are too many to walk, so that is likely to be soon. It gives up after budget rows.
func (w *topWalk) scanTies(places []storage.Place, budget int) (_ []storage.Place, found bool, err error) {
	wanted := len(places)
	first, err := w.firstTie(places, wanted-1)
	if err != nil {
		return places, false, err
	}
	places = places[:first]
	var live types.Selection
	for i, part := range w.keys.table.Parts() {
		for lo, step := 0, 4*fewEntries; lo < part.Len(); lo, step = lo+step, min(2*step, types.BatchSize) {
			candidates := w.fetch.places[:0]
			for _, row := range part.Select(lo, min(lo+step, part.Len()), &live) {
				candidates = append(candidates, storage.Place{Part: i, Row: lo + int(row)})
			}
			if budget -= step; budget < 0 {
				return places, false, nil
			}
			rows, ties, err := w.test(candidates, true)
			if err != nil {
				return places, false, err
			}
			for _, row := range rows {
				if !sameTuple(ties, int(row), w.last, 0) {
					continue
				}
				if places = append(places, candidates[row]); len(places) == wanted {
					return places, true, nil
				}
			}
		}
	}
	return places, true, nil
}
