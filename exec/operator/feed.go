package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	entries "github.com/pgflat/pgflat/storage/index"
)

const (
	// seekEffort is how many entries are fetched in the time that finding a key takes.
	seekEffort = 3
	// trialKeys is how many keys it takes to foresee the effort of all.
	trialKeys = 64
	// earlyShare is the inverse of the share of a scan that a consumer which may stop is taken to read.
	earlyShare = 8
)

// fedRange finds the entries for the keys in the hash table of a join above.
type fedRange struct {
	*indexRange
	source    *index
	variables []*eval.Variable
	share     float64
}

func (b builder) fedRange(node plan.FedRange, table *storage.Table) fedRange {
	r := fedRange{source: b.feeds[node.Feed], share: node.Share}
	if b.mayStop {
		r.share /= earlyShare
	}
	for _, key := range node.Feed.Keys {
		r.variables = append(r.variables, b.scope.Declare(key))
	}
	r.indexRange = b.indexRange(node.IndexRange, table)
	b.scope.Undeclare(len(r.variables))
	return r
}

// addAll adds the entries of every key to empty spans. It gives up once that seems to be more effort than
// a scan or a rival.
func (r fedRange) addAll(spans *entries.Spans, rival int) (done bool, err error) {
	if err := r.source.build(); err != nil {
		return false, err
	}
	keys := r.source.set.Len()
	budget := min(rival, int(r.share*float64(r.table.Len()))) - keys*seekEffort
	for key := range keys {
		if spent := effort(spans); spent > budget || key >= trialKeys && spent*keys/key > 2*budget {
			return false, nil
		}
		for i, v := range r.variables {
			v.Bind(r.source.set.Keys[i], key)
		}
		if key%types.BatchSize == 0 {
			err = r.env.Interrupted()
		}
		if err != nil {
			return false, err
		}
		if usable, err := r.addTo(spans); !usable || err != nil {
			return false, err
		}
	}
	return effort(spans) <= budget, nil
}

// chooseFed lets each feed compete with the best choice, which has so many entries. It returns how many
// the winner has.
func (c *chooser) chooseFed(count int) (int, error) {
	for _, r := range c.fed {
		rival := count
		if count <= fewEntries {
			break
		} else if count == c.best.Len() {
			rival = effort(&c.best)
		}
		c.other.Reset()
		if done, err := r.addAll(&c.other, rival); err != nil {
			return 0, err
		} else if done {
			count, c.best, c.other, c.isFed = c.other.Len(), c.other, c.best, true
		}
	}
	return count, nil
}
