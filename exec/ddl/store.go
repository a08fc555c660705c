package ddl

import (
	"slices"

	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// claim locks an object in order to change it.
func (s *statement) claim(object catalog.Object) error {
	oid := object.Identity().OID
	if err := s.Tx.Claim(s.Functions.Ctx, oid); err != nil {
		return err
	}
	if s.Tx.Catalog().ByOID(oid) != object {
		return errStale
	}
	return nil
}

// use locks objects, which must still be as the statement has seen them.
func (s *statement) use(oids ...types.OID) error {
	if err := s.Tx.Use(s.Functions.Ctx, oids); err != nil {
		return err
	}
	return s.unchanged(oids...)
}

func (s *statement) unchanged(oids ...types.OID) error {
	newest := s.Tx.Catalog()
	if slices.ContainsFunc(oids, func(oid types.OID) bool { return newest.ByOID(oid) != s.Bind.Catalog.ByOID(oid) }) {
		return errStale
	}
	return nil
}

// editable claims an object and returns a private copy of it.
func editable[T catalog.Object](s *statement, object T) (T, error) {
	return tree.Clone(object), s.claim(object)
}

func (s *statement) edit(table *catalog.Table) (*catalog.Table, error) { return editable(s, table) }

// modify stores a changed copy of an object.
func modify[T catalog.Object](s *statement, object T, change func(T) error) error {
	private, err := editable(s, object)
	if err == nil {
		err = change(private)
	}
	if err != nil {
		return err
	}
	return s.store(private)
}

// table returns a table as it is now.
func (s *statement) table(oid types.OID) *catalog.Table {
	return s.Bind.Catalog.ByOID(oid).(*catalog.Table)
}

// store puts a copy of a private object into the catalog.
func (s *statement) store(object catalog.Object) error { return s.storeMoved(object, nil) }

// storeMoved is store for an object whose stored values may have to be converted as c says.
func (s *statement) storeMoved(object catalog.Object, c conversion) error {
	// What has been bound must not change unnoticed when the statement moves on to a newer catalog.
	if err := s.use(s.binder.Needs()...); err != nil {
		return err
	}
	old := s.Tx.Catalog().ByOID(object.Identity().OID)
	if err := s.mayUseTypes(object, old); err != nil {
		return err
	}
	if old == nil {
		s.adopt(object)
	}
	if old == nil {
		if err := s.Functions.Keep(); err != nil {
			return err
		}
	}
	s.defineType(object)
	if t := catalog.TypeOf(object); t != nil {
		if err := types.CheckDepth(t.Depth()); err != nil {
			return err
		}
	}
	if err := s.recordNeeds(object, old); err != nil {
		return err
	}
	s.change(catalog.Change{Object: tree.Clone(object)})
	if from, to := catalog.TypeOf(old), catalog.TypeOf(object); from != nil && from != to {
		return s.propagate(object, from, c.including(old, object))
	}
	return nil
}

func (s *statement) change(changes ...catalog.Change) {
	s.Tx.Change(changes...)
	s.rebase()
}

// recordNeeds sets an object's Needs, and keeps others from dropping those that old did not have.
func (s *statement) recordNeeds(object, old catalog.Object) error {
	id := object.Identity()
	var needs, added []types.OID
	for _, part := range s.parts(object) {
		for _, n := range slices.Concat(part.needs, part.goesWith) {
			needed := s.Bind.Catalog.ByOID(n.OID)
			if index, ok := needed.(*catalog.Index); ok {
				needed = s.table(index.Table)
			}
			switch {
			case needed == nil, needed.Identity().OID == id.OID:
			case needed.Identity().IsTemporary() && !id.IsTemporary():
				return pgerr.Unsupported("a permanent object that refers to temporary " + s.describe(needed))
			default:
				needs = append(needs, needed.Identity().OID)
			}
		}
	}
	slices.Sort(needs)
	id.Needs = slices.Compact(needs)
	for _, oid := range id.Needs {
		if old == nil || !slices.Contains(old.Identity().Needs, oid) {
			added = append(added, oid)
		}
	}
	return s.use(added...)
}

// defineType makes the type that an object defines agree with its name and columns.
func (s *statement) defineType(object catalog.Object) {
	name := object.Identity().Name.Name
	switch o := object.(type) {
	case *catalog.Table:
		o.RowType = s.rowType(o.RowType, name, o.Columns)
	case *catalog.View:
		o.RowType = s.rowType(o.RowType, name, o.Columns)
	case *catalog.Type:
		switch t := o.Type; {
		case o.Value != nil:
			if t.Name != name || t.Base != o.Value.Type {
				o.Type = types.NewDomain(t.OID, t.Array.OID, name, ident.Quote(name), o.Value.Type, o.Value.Typmod)
			}
		case t == nil || t.Category == types.CompositeCategory:
			o.Type = s.rowType(t, name, o.Columns)
		case t.Name != name:
			o.Type = relabeled(t, name, t.Labels)
		}
	}
}

// rowType returns the type of rows with the given columns. It is old, or takes over its OIDs.
func (s *statement) rowType(old *types.Type, name string, columns []catalog.Column) *types.Type {
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		fields[i] = column.Field
	}
	switch {
	case old == nil:
		return types.NewComposite(s.Tx.NewOID(), s.Tx.NewOID(), name, ident.Quote(name), fields)
	case old.Name == name && slices.Equal(old.Fields, fields):
		return old
	}
	return types.NewComposite(old.OID, old.Array.OID, name, ident.Quote(name), fields)
}
