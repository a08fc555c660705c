package inspect

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

var objectFunctions = []functions.Builtin{
	visibility("pg_table_is_visible", "pg_class"), visibility("pg_type_is_visible", "pg_type"),
	visibility("pg_function_is_visible", "pg_proc"), visibility("pg_operator_is_visible", "pg_operator"),
	visibility("pg_opclass_is_visible", "pg_opclass"), visibility("pg_opfamily_is_visible", "pg_opfamily"),
	visibility("pg_collation_is_visible", "pg_collation"), visibility("pg_conversion_is_visible", "pg_conversion"),
	visibility("pg_ts_config_is_visible", "pg_ts_config"), visibility("pg_ts_dict_is_visible", "pg_ts_dict"),
	visibility("pg_ts_parser_is_visible", "pg_ts_parser"), visibility("pg_ts_template_is_visible", "pg_ts_template"),
	visibility("pg_statistics_obj_is_visible", "pg_statistic_ext"),

	stable("obj_description", types.Text, objectDescription, types.OIDType),
	stable("obj_description", types.Text, objectDescription, types.OIDType, types.Name),
	stable("shobj_description", types.Text, objectDescription, types.OIDType, types.Name),
	stable("col_description", types.Text, columnDescription, types.OIDType, types.Int4),
	stable("pg_describe_object", types.Text, describeObject, types.OIDType, types.OIDType, types.Int4),

	stable("pg_my_temp_schema", types.OIDType, myTemporarySchema),
	stable("pg_is_other_temp_schema", types.Bool, isOtherTemporarySchema, types.OIDType),
	stable("pg_relation_is_publishable", types.Bool, isPublishable, types.RegClass),
	stable("pgflat_owned_sequence", types.OIDType, ownedSequence, types.OIDType, types.Int2),
	functions.SetOf("pg_options_to_table", functions.Args(types.Text.Array), types.Record, optionsToTable).
		Returning(functions.Out("option_name", types.Text), functions.Out("option_value", types.Text)),

	// No OID is that of a partition.
	functions.SetOf("pg_partition_ancestors", functions.Args(types.RegClass), types.RegClass, noRows).Returning(functions.Out("relid", types.RegClass)),
	stable("pg_partition_root", types.RegClass, noValue[types.OID], types.RegClass),
}

func noRows(functions.Row, []*types.Column) error { return nil }

func noValue[T any](functions.Row) (none T, err error) { return none, functions.ErrNull }

func visibility(name, class string) functions.Builtin {
	return stable(name, types.Bool, func(r functions.Row) (bool, error) {
		visible, exists := session(r).System().Visible(class, oidArg(r, 0))
		_, err := orNull(exists)
		return visible, err
	}, types.OIDType)
}

func objectDescription(r functions.Row) (string, error) {
	return orNull(session(r).System().Description(functions.ArgOr(r, 1, ""), oidArg(r, 0), 0))
}

func columnDescription(r functions.Row) (string, error) {
	return orNull(session(r).System().Description("pg_class", oidArg(r, 0), functions.Arg[int32](r, 1)))
}

func describeObject(r functions.Row) (string, error) {
	return orNull(session(r).System().Describe(oidArg(r, 0), oidArg(r, 1), functions.Arg[int32](r, 2)))
}

func myTemporarySchema(r functions.Row) (types.OID, error) {
	if schema := session(r).Catalog().Schema(session(r).TemporarySchema()); schema != nil {
		return schema.OID, nil
	}
	return 0, nil
}

func isOtherTemporarySchema(r functions.Row) (bool, error) {
	schema, ok := session(r).Catalog().ByOID(oidArg(r, 0)).(*catalog.Schema)
	return ok && schema.IsTemporary() && schema.Name.Name != session(r).TemporarySchema(), nil
}

func isPublishable(r functions.Row) (bool, error) {
	object := relation(r, oidArg(r, 0))
	if object == nil {
		return false, functions.ErrNull
	}
	table, ok := object.(*catalog.Table)
	return ok && table.Query == nil && !table.Unlogged && !table.IsTemporary() && !catalog.IsSystem(table.OID), nil
}

func ownedSequence(r functions.Row) (types.OID, error) {
	owner := catalog.Ref{OID: oidArg(r, 0), Column: functions.Arg[int16](r, 1)}
	owned := session(r).Catalog().OwnedSequences(owner.OID)
	if i := slices.IndexFunc(owned, func(s *catalog.Sequence) bool { return s.OwnedBy == owner }); i >= 0 {
		return owned[i].OID, nil
	}
	return 0, functions.ErrNull
}

func optionsToTable(r functions.Row, out []*types.Column) error {
	options := functions.Arg[types.Array](r, 0).Elements()
	for i, option := range types.Values[string](options) {
		if options.IsNull(i) {
			continue
		}
		name, value, hasValue := strings.Cut(option, "=")
		types.Append(out[0], name)
		if types.Append(out[1], value); !hasValue {
			out[1].SetNull(out[1].Len() - 1)
		}
	}
	return nil
}
