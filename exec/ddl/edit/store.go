package edit

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Claim locks an object in order to change it.
func (ed *Editor) Claim(object catalog.Object) error {
	oid := object.Identity().OID
	if err := ed.Tx.Claim(ed.Functions.Ctx, oid); err != nil {
		return err
	}
	if ed.Tx.Catalog().ByOID(oid) != object {
		return ErrStale
	}
	return nil
}

// Use locks objects, which must still be as the statement has seen them.
func (ed *Editor) Use(oids ...types.OID) error {
	if err := ed.Tx.Use(ed.Functions.Ctx, oids); err != nil {
		return err
	}
	return ed.Unchanged(oids...)
}

// Unchanged fails with ErrStale if any of the objects is no longer as the statement has seen it.
func (ed *Editor) Unchanged(oids ...types.OID) error {
	newest := ed.Tx.Catalog()
	if slices.ContainsFunc(oids, func(oid types.OID) bool { return newest.ByOID(oid) != ed.Bind.Catalog.ByOID(oid) }) {
		return ErrStale
	}
	return nil
}

// Editable claims an object and returns a private copy of it, whose trees may be replaced but not changed.
func Editable[T catalog.Object](ed *Editor, object T) (T, error) {
	return tree.Shell(object), ed.Claim(object)
}

// Edit is Editable for a table.
func (ed *Editor) Edit(table *catalog.Table) (*catalog.Table, error) { return Editable(ed, table) }

// Modify stores a changed copy of an object, which change must not keep.
func Modify[T catalog.Object](ed *Editor, object T, change func(T) error) error {
	private, err := Editable(ed, object)
	if err == nil {
		err = change(private)
	}
	if err != nil {
		return err
	}
	return ed.put(private, nil, func(done catalog.Object) catalog.Object { return done })
}

// Store puts a copy of a private object into the catalog.
func (ed *Editor) Store(object catalog.Object) error { return ed.storeMoved(object, nil) }

// storeMoved is Store for an object whose stored values may have to be converted as c says.
func (ed *Editor) storeMoved(object catalog.Object, c conversion) error {
	return ed.put(object, c, tree.Shell)
}

// put completes a private object, and gives the catalog what publish returns for it.
func (ed *Editor) put(object catalog.Object, c conversion, publish func(catalog.Object) catalog.Object) error {
	// What has been bound must not change unnoticed when the statement moves on to a newer catalog.
	if err := ed.Use(ed.Binder.Needs()...); err != nil {
		return err
	}
	old := ed.Tx.Catalog().ByOID(object.Identity().OID)
	if err := ed.mayUseTypes(object, old); err != nil {
		return err
	}
	if old == nil {
		ed.Adopt(object)
		if err := ed.Functions.Keep(); err != nil {
			return err
		}
	}
	ed.defineType(object)
	if t := catalog.TypeOf(object); t != nil {
		if err := types.CheckDepth(t.Depth()); err != nil {
			return err
		}
	}
	if err := ed.recordNeeds(object, old); err != nil {
		return err
	}
	ed.Change(catalog.Change{Object: publish(object)})
	if from, to := catalog.TypeOf(old), catalog.TypeOf(object); from != nil && from != to {
		return ed.propagate(object, from, c.including(old, object))
	}
	return nil
}

// Change applies changes as they are, without what Store adds.
func (ed *Editor) Change(changes ...catalog.Change) {
	ed.Tx.Change(changes...)
	ed.Rebase()
}

// recordNeeds sets an object's Needs, and keeps others from dropping those that old did not have.
// It reads only the parts that have changed, unless one that is gone had a need that no new one has.
func (ed *Editor) recordNeeds(object, old catalog.Object) error {
	id, needs := object.Identity(), ed.neededBy(ed.PartsBeyond(object, old))
	for _, oid := range needs {
		if needed := ed.Bind.Catalog.ByOID(oid); needed.Identity().IsTemporary() && !id.IsTemporary() {
			return pgerr.Unsupported("a permanent object that refers to temporary " + ed.Describe(needed))
		}
	}
	if id.Needs = needs; old != nil {
		had := old.Identity().Needs
		if len(had) > 0 && slices.ContainsFunc(ed.neededBy(ed.PartsBeyond(old, object)), lackedBy(needs)) {
			id.Needs = ed.neededBy(ed.Parts(object))
		} else {
			isDropped := func(oid types.OID) bool { return ed.Bind.Catalog.ByOID(oid) == nil }
			id.Needs = slices.DeleteFunc(slices.Concat(had, needs), isDropped)
		}
		needs = slices.DeleteFunc(slices.Clone(needs), func(oid types.OID) bool { return slices.Contains(had, oid) })
	}
	slices.Sort(id.Needs)
	id.Needs = slices.Compact(id.Needs)
	return ed.Use(needs...)
}

func lackedBy(oids []types.OID) func(types.OID) bool {
	return func(oid types.OID) bool { return !slices.Contains(oids, oid) }
}

// neededBy returns the objects that some parts need, other than their owner. An index counts as its table.
func (ed *Editor) neededBy(parts []*depend.Part) (oids []types.OID) {
	for _, part := range parts {
		for _, n := range slices.Concat(part.Needs, part.GoesWith) {
			needed := ed.Bind.Catalog.ByOID(n.OID)
			if index, ok := needed.(*catalog.Index); ok {
				needed = ed.Table(index.Table)
			}
			if needed != nil && needed.Identity().OID != part.Owner.Identity().OID {
				oids = append(oids, needed.Identity().OID)
			}
		}
	}
	slices.Sort(oids)
	return slices.Compact(oids)
}

// defineType makes the type that an object defines agree with its name and columns.
func (ed *Editor) defineType(object catalog.Object) {
	name := object.Identity().Name.Name
	switch o := object.(type) {
	case *catalog.Table:
		o.RowType = ed.rowType(o.RowType, name, o.Columns)
	case *catalog.View:
		o.RowType = ed.rowType(o.RowType, name, o.Columns)
	case *catalog.Type:
		switch t := o.Type; {
		case o.Value != nil:
			if t.Name != name || t.Base != o.Value.Type {
				o.Type = types.NewDomain(t.OID, t.Array.OID, name, ident.Quote(name), o.Value.Type, o.Value.Typmod)
			}
		case t == nil || t.Category == types.CompositeCategory:
			o.Type = ed.rowType(t, name, o.Columns)
		case t.Name != name:
			o.Type = Relabeled(t, name, t.Labels)
		}
	}
}

// rowType returns the type of rows with the given columns. It is old, or takes over its OIDs.
func (ed *Editor) rowType(old *types.Type, name string, columns []catalog.Column) *types.Type {
	if old != nil && old.Name == name && slices.EqualFunc(old.Fields, columns, func(f types.Field, c catalog.Column) bool { return f == c.Field }) {
		return old
	}
	fields := make([]types.Field, len(columns))
	for i := range columns {
		fields[i] = columns[i].Field
	}
	if old == nil {
		return types.NewComposite(ed.Tx.NewOID(), ed.Tx.NewOID(), name, ident.Quote(name), fields)
	}
	return types.NewComposite(old.OID, old.Array.OID, name, ident.Quote(name), fields)
}

// DefaultsIn returns the defaults that a schema keeps for the same purpose as like, or nil.
func DefaultsIn(schema *catalog.Schema, like catalog.DefaultPrivileges) *catalog.DefaultPrivileges {
	for i, d := range schema.Defaults {
		if d.Role == like.Role && d.Class == like.Class && d.Everywhere == like.Everywhere {
			return &schema.Defaults[i]
		}
	}
	return nil
}

// Adopt gives a new object its owner, unless it has one, and that role's default privileges.
func (ed *Editor) Adopt(object catalog.Object) {
	id, class, c := object.Identity(), catalog.ClassOf(object), ed.Bind.Catalog
	if id.Owner = cmp.Or(id.Owner, ed.Bind.User.OID); class == 0 || class == acl.SchemaClass && id.IsTemporary() {
		return
	}
	list := class.Default(id.Owner)
	if d := DefaultsIn(c.Schema(catalog.SystemSchema), catalog.DefaultPrivileges{Role: id.Owner, Class: class, Everywhere: true}); d != nil {
		list = d.ACL
	}
	if schema := c.Schema(id.Name.Schema); schema != nil {
		if d := DefaultsIn(schema, catalog.DefaultPrivileges{Role: id.Owner, Class: class}); d != nil {
			for _, item := range d.ACL {
				list = list.With(item)
			}
		}
	}
	if list = list.Sorted(); !slices.Equal(list, class.Default(id.Owner)) {
		id.ACL = list
	}
}

// Users returns the parts of other objects that need a column, and its own table's policies that do.
func (ed *Editor) Users(column catalog.Ref) []*depend.Part {
	var all []*depend.Part
	if table, ok := ed.Tx.Catalog().ByOID(column.OID).(*catalog.Table); ok {
		all = ed.PolicyParts(table, table.Security.Policies)
	}
	for _, object := range ed.Tx.Catalog().Dependents(column.OID) {
		all = append(all, ed.Parts(object)...)
	}
	return slices.DeleteFunc(all, func(p *depend.Part) bool {
		return !slices.ContainsFunc(p.Needs, func(n depend.Need) bool { return n.Ref == column })
	})
}

// Relabeled returns another definition of an enum type.
func Relabeled(t *types.Type, name string, labels []string) *types.Type {
	return types.NewEnum(t.OID, t.Array.OID, name, ident.Quote(name), labels)
}
