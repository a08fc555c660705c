package exec

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

var (
	analyzeOptions = []string{"verbose", "skip_locked", "buffer_usage_limit"}
	vacuumOptions  = append([]string{
		"analyze", "disable_page_skipping", "freeze", "full", "index_cleanup", "only_database_stats", "parallel",
		"process_main", "process_toast", "skip_database_stats", "truncate",
	}, analyzeOptions...)
)

// maintain runs VACUUM. It only checks ANALYZE, because row counts are always exact.
func (s *Session) maintain(stmt *pg.VacuumStmt) (tag string, err error) {
	tag, known := "ANALYZE", analyzeOptions
	if stmt.IsVacuumcmd {
		tag, known = "VACUUM", vacuumOptions
		if err := s.refuseInBlock(tag); err != nil {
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
		if objects[i], err = s.maintained(node.GetVacuumRelation()); err != nil {
			return "", err
		}
	}
	if !stmt.IsVacuumcmd {
		return tag, nil
	}
	if len(objects) == 0 {
		objects = s.tx.Catalog().Objects()
	}
	for _, object := range objects {
		if err := s.db.Vacuum(s.env.Ctx, object.Identity().OID); err != nil {
			return "", cmp.Or(s.env.Interrupted(), err)
		}
	}
	return tag, s.engine.store.Checkpoint() // which removes the old files
}

func (s *Session) maintained(target *pg.VacuumRelation) (catalog.Object, error) {
	object, err := bind.New(s.bindEnv(), nil).Relation(target.Relation)
	if err != nil {
		return nil, err
	}
	for _, column := range target.VaCols {
		name := column.GetString_().Sval
		if catalog.ColumnNamed(catalog.ColumnsOf(object), name) < 0 {
			return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, target.Relation.Relname)
		}
	}
	return object, nil
}
