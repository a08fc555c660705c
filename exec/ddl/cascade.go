package ddl

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// cascade is all that has to go with some parts.
type cascade struct {
	*statement
	order []*doomed // each after those that depend on it
	byID  map[catalog.Ref]*doomed
}

type doomed struct {
	*part
	// reason describes what the part needed. It is nil if the part was named, or goes unasked.
	reason  func() string
	byArray bool // it needed the array of a type
}

func (s *statement) cascadeFrom(named []*part) (*cascade, error) {
	c := &cascade{statement: s, byID: map[catalog.Ref]*doomed{}}
	for _, p := range named {
		if err := c.add(doomed{part: p}); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// add claims a part before it looks for dependents, so that nobody can add any.
func (c *cascade) add(d doomed) error {
	if known := c.byID[d.id]; known != nil {
		if d.reason == nil {
			known.reason = nil
		}
		return nil
	}
	if err := c.claim(d.owner); err != nil {
		return err
	}
	c.rebase()
	c.byID[d.id] = &d
	// PostgreSQL visits the newest first, which shows in what it reports.
	dependents := c.dependents(d.part)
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
		return cmp.Or(cmp.Compare(b.id.OID, a.id.OID), cmp.Compare(a.id.Column, b.id.Column))
	case a.byArray:
		return 1
	}
	return -1
}

// dependents returns the parts that cannot stay without gone.
func (c *cascade) dependents(gone *part) (found []doomed) {
	if schema, ok := gone.owner.(*catalog.Schema); ok {
		for _, member := range c.Bind.Catalog.Members(schema.Name.Name) {
			found = append(found, doomed{part: c.whole(member), reason: gone.describe})
		}
		return found
	}
	holders := c.Bind.Catalog.Dependents(gone.owner.Identity().OID)
	if gone.remove != nil {
		holders = append([]catalog.Object{gone.owner}, holders...)
	}
	isGone := func(n need) bool { return n.Ref == gone.id || gone.id.Column == 0 && n.OID == gone.id.OID }
	for _, holder := range holders {
		for _, p := range c.parts(holder) {
			if slices.ContainsFunc(p.goesWith, isGone) {
				found = append(found, doomed{part: p})
			} else if i := slices.IndexFunc(p.needs, isGone); i >= 0 {
				via := p.needs[i].via
				found = append(found, doomed{p, c.describesNeed(p.needs[i], gone), via != nil && via.Elem != nil})
			}
		}
	}
	return found
}

func (c *cascade) describesNeed(n need, gone *part) func() string {
	switch index, isIndex := c.Bind.Catalog.ByOID(n.OID).(*catalog.Index); {
	case n.via != nil:
		return func() string { return c.describeType(n.via) }
	case isIndex:
		return func() string { return c.describe(index) }
	}
	return gone.describe
}

// subsumed reports whether a part is within an object that goes as a whole.
func (c *cascade) subsumed(d *doomed) bool {
	return d.remove != nil && c.byID[catalog.Ref{OID: d.owner.Identity().OID}] != nil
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
		switch oid := d.owner.Identity().OID; {
		case d.remove == nil:
			drops = append(drops, catalog.Change{Object: d.owner, Drop: true})
		case !c.subsumed(d):
			if removals[oid] = append(removals[oid], d); len(removals[oid]) == 1 {
				reduced = append(reduced, oid)
			}
		}
	}
	c.change(drops...)
	// The holders of a type lose their parts before the type loses what those parts used.
	for _, oid := range reduced {
		private := tree.Clone(c.Bind.Catalog.ByOID(oid))
		for _, d := range removals[oid] {
			d.remove(private)
		}
		if err := c.store(private); err != nil {
			return err
		}
	}
	return nil
}
