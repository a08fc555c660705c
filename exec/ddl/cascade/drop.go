package cascade

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/depend"
)

// Drop drops parts, with those that go with them, and with those that need them if behavior is
// CASCADE.
func Drop(ed *edit.Editor, behavior pg.DropBehavior, named ...*depend.Part) error {
	c, err := cascadeFrom(ed, named)
	if err != nil {
		return err
	}
	if casualties := c.casualties(); len(casualties) > 0 {
		if behavior != pg.DropBehavior_DROP_CASCADE {
			return stillNeeded(named, casualties)
		}
		ed.Notify(cascadeNotice(casualties))
	}
	return c.carryOut()
}

// DropQuietly is Drop with CASCADE and without a notice.
func DropQuietly(ed *edit.Editor, named ...*depend.Part) error {
	c, err := cascadeFrom(ed, named)
	if err != nil {
		return err
	}
	return c.carryOut()
}

func stillNeeded(named []*depend.Part, casualties []*doomed) error {
	e := pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
	if len(named) == 1 {
		e = pgerr.New(e.Code, "cannot drop %s because other objects depend on it", named[0].Describe())
	}
	return e.WithDetail("%s", Listed(casualties, func(d *doomed) string { return d.Describe() + " depends on " + d.reason() })).
		WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

func cascadeNotice(casualties []*doomed) *pgerr.Error {
	lines := Listed(casualties, func(d *doomed) string { return "drop cascades to " + d.Describe() })
	if len(casualties) == 1 {
		return pgerr.Notice(pgerr.SuccessfulCompletion, "%s", lines)
	}
	return pgerr.Notice(pgerr.SuccessfulCompletion, "drop cascades to %d other objects", len(casualties)).WithDetail("%s", lines)
}

// Listed returns a line for each of the first hundred, and counts the rest.
func Listed[T any](casualties []T, line func(T) string) string {
	const most = 100
	var lines []string
	for _, d := range casualties[:min(most, len(casualties))] {
		lines = append(lines, line(d))
	}
	if rest := len(casualties) - most; rest == 1 {
		lines = append(lines, "and 1 other object (see server log for list)")
	} else if rest > 1 {
		lines = append(lines, fmt.Sprintf("and %d other objects (see server log for list)", rest))
	}
	return strings.Join(lines, "\n")
}
