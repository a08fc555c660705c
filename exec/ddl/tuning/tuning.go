// Package tuning checks the storage parameters of tables, columns, views and indexes.
//
// Invariants:
//   - A list of parameters holds only known names, each once, with values that PostgreSQL would accept.
//   - A list is never changed in place, as a stored object may share it.
package tuning

import (
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Tunables gives, for each parameter that something has, what checks its value. They are kept and
// shown, and change nothing.
type Tunables map[string]func(name, value string) error

var IndexParameters = map[string]Tunables{
	catalog.BTree: {"fillfactor": integerWithin(10, 100), "deduplicate_items": anyBoolean, "vacuum_cleanup_index_scale_factor": realWithin(0, 1e10)},
	"hash":        {"fillfactor": integerWithin(10, 100)},
	"spgist":      {"fillfactor": integerWithin(10, 100)},
	"gist":        {"fillfactor": integerWithin(10, 100), "buffering": onOffOrAuto},
	"gin":         {"fastupdate": anyBoolean, "gin_pending_list_limit": integerWithin(64, math.MaxInt32)},
	"brin":        {"pages_per_range": integerWithin(1, 131072), "autosummarize": anyBoolean},
	"hnsw":        {"m": integerWithin(2, 100), "ef_construction": integerWithin(4, 1000)},
	"ivfflat":     {"lists": integerWithin(1, 32768)},
}

func ClassOptions(method *catalog.Method, class string, nodes []*pg.Node) ([]string, error) {
	var known Tunables
	switch {
	case method.Name == "gist" && class == "tsvector_ops":
		known = Tunables{"siglen": integerWithin(1, 2024)}
	case strings.HasSuffix(class, "_bloom_ops"):
		known = Tunables{"n_distinct_per_range": realWithin(-1, math.MaxInt32), "false_positive_rate": realWithin(0.0001, 0.25)}
	case strings.HasSuffix(class, "_minmax_multi_ops"):
		known = Tunables{"values_per_range": integerWithin(8, 256)}
	case len(nodes) > 0:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "operator class %s has no options", class)
	}
	return known.With(nil, nodes)
}

// With returns options, which are in the form name=value, with those of nodes set.
func (t Tunables) With(options []string, nodes []*pg.Node) ([]string, error) {
	options = WithoutOptions(options, nodes)
	for i, node := range nodes {
		def, value := node.GetDefElem(), "true"
		switch {
		case def.Defnamespace != "":
			return nil, pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter namespace "%s"`, def.Defnamespace)
		case t[def.Defname] == nil:
			return nil, pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter "%s"`, def.Defname)
		case namesOption(nodes[:i], def.Defname):
			return nil, pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" specified more than once`, def.Defname)
		case def.Arg.GetTypeName() != nil: // a word that is not reserved
			value = edit.RangeVar(def.Arg.GetTypeName().Names).Relname
		case def.Arg != nil:
			value, _ = option.Option{Arg: def.Arg}.Text() // anything else is left empty, which no check accepts
		}
		if err := t[def.Defname](def.Defname, value); err != nil {
			return nil, err
		}
		options = append(options, def.Defname+"="+value)
	}
	return options, nil
}

func namesOption(nodes []*pg.Node, name string) bool {
	return slices.ContainsFunc(nodes, func(node *pg.Node) bool { return node.GetDefElem().Defname == name })
}

func WithoutOptions(options []string, nodes []*pg.Node) []string {
	return slices.DeleteFunc(slices.Clone(options), func(option string) bool {
		name, _, _ := strings.Cut(option, "=")
		return namesOption(nodes, name)
	})
}

func integerWithin(low, high float64) func(name, value string) error {
	return numberWithin("integer", 0, low, high)
}

func realWithin(low, high float64) func(name, value string) error {
	return numberWithin("floating point", 6, low, high)
}

func numberWithin(kind string, decimals int, low, high float64) func(name, value string) error {
	return func(name, value string) error {
		number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if decimals == 0 {
			number = math.RoundToEven(number)
		}
		switch {
		case err != nil || math.IsNaN(number) || decimals == 0 && math.Abs(number) > math.MaxInt32:
			return invalidTunable(kind, name, value)
		case number < low || number > high:
			return pgerr.New(pgerr.InvalidParameterValue, `value %s out of bounds for option "%s"`, value, name).
				WithDetail(`Valid values are between "%.*f" and "%.*f".`, decimals, low, decimals, high)
		}
		return nil
	}
}

func anyBoolean(name, value string) error {
	if types.Bool.NewColumn(1).ParseText(nil, []byte(value), types.NoTypmod) != nil {
		return invalidTunable("boolean", name, value)
	}
	return nil
}

func onOffOrAuto(name, value string) error {
	if !slices.Contains([]string{"on", "off", "auto"}, strings.ToLower(value)) {
		return invalidTunable("enum", name, value).WithDetail(`Valid values are "on", "off", and "auto".`)
	}
	return nil
}

func invalidTunable(kind, name, value string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for %s option "%s": %s`, kind, name, value)
}
