// Package fulltext holds the functions and operators of full-text search.
//
// Invariant: a function that takes a configuration is immutable, and has a stable twin that takes it
// from default_text_search_config instead.
package fulltext

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/number"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/textsearch/language"
	"github.com/pgflat/pgflat/internal/types"
)

// Builtins is the family's table.
var Builtins = slices.Concat(
	vectorFunctions, queryFunctions, matchFunctions, documentFunctions, debugFunctions, statementFunctions, triggerFunctions,
	number.AliasCasts(types.RegConfig), number.AliasCasts(types.RegDictionary),
)

// host lets an analyzer reach its statement.
type host struct{ *functions.Env }

func (h host) Notify(notice *pgerr.Error) { h.Session.Notify(notice) }

// analyzers returns a function that gives the analyzer for an object of the catalog.
func analyzers(site *functions.Site, catalog language.Catalog) func(types.OID) (*language.Analyzer, error) {
	known := map[types.OID]*language.Analyzer{}
	return func(oid types.OID) (*language.Analyzer, error) {
		if known[oid] == nil {
			object, err := catalog.ByOID(oid)
			if err != nil {
				return nil, err
			}
			known[oid] = language.NewAnalyzer(object, host{site.Env})
		}
		return known[oid], nil
	}
}

func defaultConfiguration(r functions.Row) (types.OID, error) {
	return configurationNamed(defaultName(r))
}

func defaultName(r functions.Row) string {
	name, _ := r.Session.Setting("default_text_search_config") // which exists
	return name
}

func configurationNamed(name string) (types.OID, error) {
	configuration, err := language.Configurations.ByName(name)
	if err != nil {
		return 0, err
	}
	return configuration.OID, nil
}

// analysis computes a result from the arguments that follow the configuration.
type analysis[R any] func(a *language.Analyzer, r functions.Row) (R, error)

// configured returns a function with a configuration before args, and its twin without.
func configured[R any](name string, args []*types.Type, result types.Of[R], start func() analysis[R]) []functions.Builtin {
	explicit := functions.Stateful(name, append(functions.Args(types.RegConfig), args...), result, func(site *functions.Site) func(functions.Row) (R, error) {
		analyzerFor, f, spare := analyzers(site, language.Configurations), start(), new(functions.Calls)
		return func(r functions.Row) (none R, err error) {
			a, err := analyzerFor(functions.Arg[types.OID](r, 0))
			if err != nil {
				return none, err
			}
			return f(a, r.WithoutFirst(spare))
		}
	})
	return []functions.Builtin{explicit, byDefault(name, args, result, start)}
}

func byDefault[R any](name string, args []*types.Type, result types.Of[R], start func() analysis[R]) functions.Builtin {
	return functions.Stateful(name, args, result, func(site *functions.Site) func(functions.Row) (R, error) {
		analyzerOf, f := analyzers(site, language.Configurations), start()
		configurationOf := functions.Memo(configurationNamed)
		return func(r functions.Row) (none R, err error) {
			oid, err := configurationOf(defaultName(r))
			if err != nil {
				return none, err
			}
			a, err := analyzerOf(oid)
			if err != nil {
				return none, err
			}
			return f(a, r)
		}
	}).Stable()
}
