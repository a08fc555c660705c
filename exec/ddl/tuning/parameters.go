package tuning

import (
	"cmp"
	"maps"
	"math"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// vacuumParameters are those that a table has also for its TOAST table.
var vacuumParameters = Tunables{
	"autovacuum_enabled":                    anyBoolean,
	"autovacuum_freeze_max_age":             integerWithin(1e5, 2e9),
	"autovacuum_freeze_min_age":             integerWithin(0, 1e9),
	"autovacuum_freeze_table_age":           integerWithin(0, 2e9),
	"autovacuum_multixact_freeze_max_age":   integerWithin(1e4, 2e9),
	"autovacuum_multixact_freeze_min_age":   integerWithin(0, 1e9),
	"autovacuum_multixact_freeze_table_age": integerWithin(0, 2e9),
	"autovacuum_vacuum_cost_delay":          realWithin(0, 100),
	"autovacuum_vacuum_cost_limit":          integerWithin(1, 1e4),
	"autovacuum_vacuum_insert_scale_factor": realWithin(0, 100),
	"autovacuum_vacuum_insert_threshold":    integerWithin(-1, math.MaxInt32),
	"autovacuum_vacuum_max_threshold":       integerWithin(-1, math.MaxInt32),
	"autovacuum_vacuum_scale_factor":        realWithin(0, 100),
	"autovacuum_vacuum_threshold":           integerWithin(0, math.MaxInt32),
	"log_autovacuum_min_duration":           integerWithin(-1, math.MaxInt32),
	"vacuum_index_cleanup":                  booleanOrAuto,
	"vacuum_max_eager_freeze_failure_rate":  realWithin(0, 1),
	"vacuum_truncate":                       anyBoolean,
}

var (
	tableParameters = vacuumParameters.and(Tunables{
		"autovacuum_analyze_scale_factor": realWithin(0, 100),
		"autovacuum_analyze_threshold":    integerWithin(0, math.MaxInt32),
		"fillfactor":                      integerWithin(10, 100),
		"parallel_workers":                integerWithin(0, 1024),
		"toast_tuple_target":              integerWithin(128, 8160),
		"user_catalog_table":              anyBoolean,
	})
	ColumnParameters = Tunables{"n_distinct": realWithin(-1, math.MaxFloat64), "n_distinct_inherited": realWithin(-1, math.MaxFloat64)}
	ViewParameters   = Tunables{"check_option": localOrCascaded, "security_barrier": anyBoolean, "security_invoker": anyBoolean}
)

func (t Tunables) and(more Tunables) Tunables {
	maps.Copy(more, t)
	return more
}

func booleanOrAuto(name, value string) error {
	if anyBoolean(name, value) == nil {
		return nil
	}
	return onOffOrAuto(name, value)
}

func localOrCascaded(name, value string) error {
	if !strings.EqualFold(value, "local") && !strings.EqualFold(value, "cascaded") {
		return invalidTunable("enum", name, value).WithDetail(`Valid values are "local" and "cascaded".`)
	}
	return nil
}

// TableOptions returns a table's storage parameters with those of nodes set. Those for its TOAST
// table are only checked, as there is none.
func TableOptions(options []string, nodes []*pg.Node) ([]string, error) {
	var own, toast []*pg.Node
	for _, node := range nodes {
		switch def := node.GetDefElem(); {
		case def.Defnamespace == "toast":
			toast = append(toast, pg.MakeSimpleDefElemNode(def.Defname, def.Arg, def.Location))
		case def.Defname != "oids":
			own = append(own, node)
		default:
			if wanted, err := (option.Option{Name: def.Defname, Arg: def.Arg}).Bool(); wanted || err != nil {
				return nil, cmp.Or[error](err, pgerr.New(pgerr.FeatureNotSupported, "tables declared WITH OIDS are not supported"))
			}
		}
	}
	if _, err := vacuumParameters.With(nil, toast); err != nil {
		return nil, err
	}
	return tableParameters.With(options, own)
}
