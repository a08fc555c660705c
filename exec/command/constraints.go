package command

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (d *Dispatcher) setConstraints(stmt *pg.ConstraintsSetStmt) error {
	d.Tx.WarnOutsideBlock("SET CONSTRAINTS")
	if stmt.Constraints == nil {
		d.Tx.Deferred.Set(after.All, stmt.Deferred)
	}
	for _, node := range stmt.Constraints {
		name := node.GetRangeVar()
		timings, err := d.constraintsNamed(name)
		if err != nil {
			return err
		}
		for _, timing := range timings {
			if stmt.Deferred && !timing.Deferrable {
				return pgerr.New(pgerr.WrongObjectType, `constraint "%s" is not deferrable`, name.Relname)
			}
			d.Tx.Deferred.Set(timing.Constraint, stmt.Deferred)
		}
	}
	if stmt.Deferred {
		return nil
	}
	return d.Runner.RunDeferred()
}

// constraintsNamed returns every constraint with a name in the first schema that has one.
func (d *Dispatcher) constraintsNamed(name *pg.RangeVar) (timings []after.Timing, err error) {
	c, schemas := d.Tx.Catalog(), d.Scope.BindEnv().SearchPath
	if name.Schemaname != "" {
		if schemas = []string{name.Schemaname}; !c.HasSchema(name.Schemaname) {
			return nil, pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name.Schemaname)
		}
	}
	if err := d.Scope.BindEnv().CheckUsage(name.Schemaname); err != nil {
		return nil, err
	}
	for _, schema := range schemas {
		for _, object := range c.Constrained(catalog.Name{Schema: schema, Name: name.Relname}) {
			timings = append(timings, timingOf(object, name.Relname))
		}
		if timings != nil {
			return timings, nil
		}
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `constraint "%s" does not exist`, name.Relname)
}

// timingOf returns the timing of a constraint that a table or domain has.
func timingOf(object catalog.Object, name string) after.Timing {
	if table, ok := object.(*catalog.Table); ok {
		for _, key := range table.ForeignKeys {
			if key.Name == name {
				return after.Timing{Constraint: key.OID, Deferrable: key.Deferrable}
			}
		}
		for _, trigger := range table.Triggers {
			if trigger.Constraint.Name == name {
				return after.Timing{Constraint: trigger.Constraint.OID, Deferrable: trigger.Deferrable}
			}
		}
		for _, index := range table.Indexes {
			if index.Name.Name == name && index.Constraint != 0 {
				return after.Timing{Constraint: index.Constraint, Deferrable: index.Deferrable}
			}
		}
	}
	return after.Timing{Constraint: object.Identity().OID} // any that names no deferrable one
}
