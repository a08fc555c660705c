// Package cascade drops parts of the catalog, with all that cannot stay without them.
//
// Invariants:
//   - A part's owner is claimed before its dependents are looked for, so nobody can add one meanwhile.
//   - Nothing is dropped until all the dependents are known, so RESTRICT fails with nothing changed.
package cascade

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// cascade is all that has to go with some parts.
type cascade struct {
	*edit.Editor
	order []*doomed // each after those that depend on it
	byID  map[catalog.Ref]*doomed
}

type doomed struct {
	*depend.Part
	// reason describes what the part needed. It is nil if the part was named, or goes unasked.
	reason  func() string
	byArray bool // it needed the array of a type
}

func cascadeFrom(ed *edit.Editor, named []*depend.Part) (*cascade, error) {
	c := &cascade{Editor: ed, byID: map[catalog.Ref]*doomed{}}
	for _, p := range named {
		if err := c.add(doomed{Part: p}); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// add claims a part before it looks for dependents, so that nobody can add any.
func (c *cascade) add(d doomed) error {
	if known := c.byID[d.ID]; known != nil {
		if d.reason == nil {
			known.reason = nil
		}
		return nil
	}
	if err := c.Claim(d.Owner); err != nil {
		return err
	}
	c.Rebase()
	c.byID[d.ID] = &d
	// PostgreSQL visits the newest first, which shows in what it reports.
	dependents := c.dependents(d.Part)
	slices.SortFunc(dependents, newestFirst)
	for _, dependent := range dependents {
		if err := c.add(dependent); err != nil {
			return err
		}
	}
	c.order = append(c.order, &d)
	return nil
}

// newestFirst counts the users of a type's array, which is older than the type, as the oldest.
func newestFirst(a, b doomed) int {
	switch {
	case a.byArray == b.byArray:
		return cmp.Or(cmp.Compare(b.ID.OID, a.ID.OID), cmp.Compare(a.ID.Column, b.ID.Column))
	case a.byArray:
		return 1
	}
	return -1
}

// dependents returns the parts that cannot stay without gone.
func (c *cascade) dependents(gone *depend.Part) (found []doomed) {
	if schema, ok := gone.Owner.(*catalog.Schema); ok {
		for _, member := range c.Bind.Catalog.Members(schema.Name.Name) {
			found = append(found, doomed{Part: c.Whole(member), reason: gone.Describe})
		}
		return found
	}
	holders := c.Bind.Catalog.Dependents(gone.Owner.Identity().OID)
	if gone.Remove != nil {
		holders = append([]catalog.Object{gone.Owner}, holders...)
	}
	isGone := func(n depend.Need) bool { return n.Ref == gone.ID || gone.ID.Column == 0 && n.OID == gone.ID.OID }
	for _, holder := range holders {
		for _, p := range c.Parts(holder) {
			if slices.ContainsFunc(p.GoesWith, isGone) {
				found = append(found, doomed{Part: p})
			} else if i := slices.IndexFunc(p.Needs, isGone); i >= 0 {
				via := p.Needs[i].Via
				found = append(found, doomed{p, c.describesNeed(p.Needs[i], gone), via != nil && via.Elem != nil})
			}
		}
	}
	return found
}

func (c *cascade) describesNeed(n depend.Need, gone *depend.Part) func() string {
	switch index, isIndex := c.Bind.Catalog.ByOID(n.OID).(*catalog.Index); {
	case n.Via != nil:
		return func() string { return c.DescribeType(n.Via) }
	case isIndex:
		return func() string { return c.Describe(index) }
	}
	return gone.Describe
}

// subsumed reports whether a part is within an object that goes as a whole.
func (c *cascade) subsumed(d *doomed) bool {
	return d.Remove != nil && c.byID[catalog.Ref{OID: d.Owner.Identity().OID}] != nil
}

// casualties returns the parts that only CASCADE may drop.
func (c *cascade) casualties() []*doomed {
	casualties := slices.DeleteFunc(slices.Clone(c.order), func(d *doomed) bool { return d.reason == nil || c.subsumed(d) })
	slices.Reverse(casualties)
	return casualties
}

func (c *cascade) carryOut() error {
	var drops []catalog.Change
	var reduced []types.OID
	removals := map[types.OID][]*doomed{}
	for _, d := range c.order {
		switch oid := d.Owner.Identity().OID; {
		case d.Remove == nil:
			drops = append(drops, catalog.Change{Object: d.Owner, Drop: true})
		case !c.subsumed(d):
			if removals[oid] = append(removals[oid], d); len(removals[oid]) == 1 {
				reduced = append(reduced, oid)
			}
		}
	}
	c.Change(drops...)
	// The holders of a type lose their parts before the type loses what those parts used.
	for _, oid := range reduced {
		private := tree.Shell(c.Bind.Catalog.ByOID(oid))
		for _, d := range removals[oid] {
			d.Remove(private)
		}
		if err := c.Store(private); err != nil {
			return err
		}
	}
	return nil
}
