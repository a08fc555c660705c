package exec

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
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

// maintain only checks a VACUUM or ANALYZE: commits compact tables, and row counts are always exact.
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
	for _, node := range stmt.Rels {
		if err := s.checkMaintained(node.GetVacuumRelation()); err != nil {
			return "", err
		}
	}
	return tag, nil
}

func (s *Session) checkMaintained(target *pg.VacuumRelation) error {
	object, err := bind.New(s.bindEnv(), nil).Relation(target.Relation)
	if err != nil {
		return err
	}
	for _, column := range target.VaCols {
		name := column.GetString_().Sval
		if !slices.ContainsFunc(catalog.TypeOf(object).Fields, func(f types.Field) bool { return f.Name == name }) {
			return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, target.Relation.Relname)
		}
	}
	return nil
}
