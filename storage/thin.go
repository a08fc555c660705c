package storage

import (
	"slices"

	"github.com/pgflat/pgflat/storage/index"
)

// thinning lets a transaction stop stepping over the entries of rows that it has deleted, which only
// its commit can drop for everybody. Without it, emptying a queue in one transaction is quadratic.
// A rollback discards it, so a row that was dead at its epoch and commits is dead at any later ones.
type thinning struct {
	runs    index.Runs // one run, or none
	misses  int        // of runs, when they were taken on
	epoch   int
	commits int64
}

// thin returns runs, which it overwrites, in their thinned forms. The transaction has changed the table.
func (t *Table) thin(runs index.Runs) index.Runs {
	const fewDeaths = 64
	if t.own.deaths() <= fewDeaths {
		return runs
	}
	for i, run := range slices.Backward(runs) {
		if thinned := t.thinned(run); thinned != nil {
			runs = slices.Replace(runs, i, i+1, thinned.runs...)
		}
	}
	return runs
}

// thinned returns what the table may read instead of a run, or nil. It drops the entries of dead rows
// whenever stepping over them has cost as much as that does.
func (t *Table) thinned(run *index.Run) *thinning {
	th := t.tx.thinnings[run]
	if th == nil {
		if run.Misses() <= run.Len()/8 {
			return nil
		}
		if t.tx.thinnings == nil {
			t.tx.thinnings = map[*index.Run]*thinning{}
		}
		th = &thinning{runs: index.Runs{run}, misses: run.Misses()}
		t.tx.thinnings[run] = th
	}
	if t.own.epoch < th.epoch || t.base.commits < th.commits {
		return nil
	}
	if th.runs.Misses()-th.misses > th.runs.Len() {
		th.runs = th.runs.Compacted(t.Parts().lacks)
		th.misses, th.epoch, th.commits = th.runs.Misses(), t.own.epoch, t.base.commits
	}
	return th
}
