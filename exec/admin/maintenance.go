package admin

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

var (
	analyzeOptions = []string{"verbose", "skip_locked", "buffer_usage_limit"}
	vacuumOptions  = append([]string{
		"analyze", "disable_page_skipping", "freeze", "full", "index_cleanup", "only_database_stats", "parallel",
		"process_main", "process_toast", "skip_database_stats", "truncate",
	}, analyzeOptions...)
)

// Vacuum runs VACUUM. It only checks ANALYZE, because row counts are always exact.
func (a *Admin) Vacuum(stmt *pg.VacuumStmt) (tag string, err error) {
	tag, known := "ANALYZE", analyzeOptions
	if stmt.IsVacuumcmd {
		tag, known = "VACUUM", vacuumOptions
		if err := a.tx.RefuseInBlock(tag); err != nil {
			return "", err
		}
	}
	options, err := option.List(stmt.Options)
	if err != nil {
		return "", err
	}
	for _, o := range options {
		if !slices.Contains(known, o.Name) {
			return "", pgerr.New(pgerr.SyntaxError, `unrecognized %s option "%s"`, tag, o.Name).At(o.Location)
		}
	}
	objects := make([]catalog.Object, len(stmt.Rels))
	for i, node := range stmt.Rels {
		if objects[i], err = a.maintained(node.GetVacuumRelation()); err != nil {
			return "", err
		}
	}
	if len(objects) == 0 {
		objects = slices.DeleteFunc(a.tx.Catalog().Objects(), func(object catalog.Object) bool {
			_, hasRows := object.(*catalog.Table)
			return !hasRows
		})
	}
	if objects = a.maintainable(objects, strings.ToLower(tag)); !stmt.IsVacuumcmd || len(objects) == 0 && len(stmt.Rels) > 0 {
		return tag, nil
	}
	for _, object := range objects {
		if err := a.backend.DB.Vacuum(a.env.Ctx, object.Identity().OID); err != nil {
			return "", cmp.Or(a.env.Interrupted(), err)
		}
	}
	return tag, a.backend.Roster.Store.Checkpoint() // which removes the old files
}

func (a *Admin) maintained(target *pg.VacuumRelation) (catalog.Object, error) {
	object, err := bind.New(a.scope.BindEnv(), nil).Relation(target.Relation)
	if err != nil {
		return nil, err
	}
	for _, column := range target.VaCols {
		name := parse.Word(column)
		if catalog.ColumnNamed(catalog.ColumnsOf(object), name) < 0 {
			return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, target.Relation.Relname)
		}
	}
	return object, nil
}

// maintainable returns the objects that the user may maintain, and warns of the others.
func (a *Admin) maintainable(objects []catalog.Object, verb string) []catalog.Object {
	user := a.scope.User()
	return slices.DeleteFunc(objects, func(object catalog.Object) bool {
		if user.Inherits(acl.DatabaseOwner) || user.May(acl.Maintain, catalog.GuardOf(object)) {
			return false
		}
		a.backend.Warn(pgerr.New(pgerr.GenericWarning, `permission denied to %s "%s", skipping it`, verb, object.Identity().Name.Name))
		return true
	})
}

// Checkpoint runs CHECKPOINT.
func (a *Admin) Checkpoint() error {
	if !a.scope.User().Inherits(acl.Checkpoint) {
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to execute CHECKPOINT command").
			WithDetail(`Only roles with privileges of the "pg_checkpoint" role may execute this command.`)
	}
	return a.backend.Roster.Store.Checkpoint()
}
