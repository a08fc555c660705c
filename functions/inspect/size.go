package inspect

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

var sizeFunctions = []functions.Builtin{
	size("pg_relation_size", true, false), size("pg_table_size", true, false),
	size("pg_indexes_size", false, true), size("pg_total_relation_size", true, true),
	stable("pg_relation_size", types.Int8, forkSize, types.RegClass, types.Text).Volatile(),
	stable("pg_database_size", types.Int8, databaseSize, types.OIDType).Volatile(),
	stable("pg_database_size", types.Int8, databaseSize, types.Name).Volatile(),
	stable("pg_stat_get_live_tuples", types.Int8, liveRows, types.OIDType),
	stable("pg_stat_get_numscans", types.Int8, noValue[int64], types.OIDType), // scans are not counted
	functions.Strict1("pg_size_pretty", types.Int8, types.Text, func(n int64) (string, error) { return prettySize(decimal.FromInt64(n)) }),
	functions.Strict1("pg_size_pretty", types.Numeric, types.Text, prettySize),
	functions.Stateful("pg_column_size", functions.Args(types.Any), types.Int4, valueSizer).Stable(),
	functions.Strict1("pg_size_bytes", types.Text, types.Int8, parseSize),
}

func size(name string, own, indexes bool) functions.Builtin {
	return stable(name, types.Int8, func(r functions.Row) (int64, error) { return relationSize(r, own, indexes) }, types.RegClass).Volatile()
}

func relationSize(r functions.Row, own, indexes bool) (total int64, err error) {
	object, system := relation(r, oidArg(r, 0)), session(r).System()
	if object == nil {
		return 0, functions.ErrNull
	}
	if own {
		total = system.Size(object)
	}
	if table, ok := object.(*catalog.Table); ok && indexes {
		for _, index := range table.Indexes {
			total += system.Size(index)
		}
	}
	return total, nil
}

func forkSize(r functions.Row) (int64, error) {
	fork := functions.Arg[string](r, 1)
	if !slices.Contains([]string{"main", "fsm", "vm", "init"}, fork) {
		return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid fork name").WithHint(`Valid fork names are "main", "fsm", "vm", and "init".`)
	}
	return relationSize(r, fork == "main", false)
}

func databaseSize(r functions.Row) (int64, error) {
	oid, err := objectArg(r, 0, findDatabase)
	if err != nil {
		return 0, err
	}
	if size, exists := session(r).DatabaseSize(oid); exists {
		return size, nil
	}
	return 0, pgerr.New(pgerr.UndefinedObject, "database with OID %d does not exist", oid)
}

// valueSizer measures a value's binary form with PostgreSQL's header, and without its compression.
func valueSizer(site *functions.Site) func(functions.Row) (int32, error) {
	var form []byte
	return func(r functions.Row) (int32, error) {
		if length := site.Args[0].Len; length > 0 {
			return int32(length), nil
		}
		form = r.Columns[0].FormatNullable(r.Context, form[:0], r.Index, true)
		return int32(len(form)), nil
	}
}

func liveRows(r functions.Row) (int64, error) {
	if table, ok := relation(r, oidArg(r, 0)).(*catalog.Table); ok && !catalog.IsSystem(table.OID) {
		return int64(session(r).Rows(table.OID)), nil
	}
	return 0, nil
}

var sizeUnits = []string{"bytes", "kB", "MB", "GB", "TB", "PB"}

// prettySize uses the smallest unit in which the number, once rounded, is below 10 times 1024.
func prettySize(n decimal.Decimal) (_ string, err error) {
	unit, size := 0, n.Abs()
	for bound := int64(10 << 10); unit < len(sizeUnits)-1 && size.Cmp(decimal.FromInt64(bound)) >= 0; unit++ {
		bound = (20<<10 - 1) << (10*unit + 9)
	}
	if unit > 0 && n.IsFinite() {
		if n, err = n.Add(decimal.FromInt64(int64(n.Sign()) << (10*unit - 1))); err == nil {
			n, err = n.DivTrunc(decimal.FromInt64(1 << (10 * unit)))
		}
	}
	var buffer [32]byte
	return string(append(append(n.Append(buffer[:0]), ' '), sizeUnits[unit]...)), err
}

var sizeSyntax = regexp.MustCompile(`(?s)^\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4})?)\s*(.*?)\s*$`)

func parseSize(text string) (int64, error) {
	invalid := pgerr.New(pgerr.InvalidParameterValue, `invalid size: "%s"`, text)
	match := sizeSyntax.FindStringSubmatch(text)
	if match == nil {
		return 0, invalid
	}
	unit := slices.IndexFunc(sizeUnits, func(u string) bool { return strings.EqualFold(u, match[2]) })
	if unit < 0 && match[2] != "" && !strings.EqualFold(match[2], "b") {
		return 0, invalid.WithDetail(`Invalid size unit: "%s".`, match[2]).
			WithHint(`Valid units are "bytes", "B", "kB", "MB", "GB", "TB", and "PB".`)
	}
	n, ok := new(big.Rat).SetString(match[1])
	if !ok {
		return 0, invalid
	}
	bytes, _ := new(big.Int).SetString(n.Mul(n, big.NewRat(1<<(10*max(unit, 0)), 1)).FloatString(0), 10)
	if !bytes.IsInt64() {
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, "bigint out of range")
	}
	return bytes.Int64(), nil
}
