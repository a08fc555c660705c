-- The views of information_schema that describe schemas, relations, types and routines. A role sees
-- what it owns or has some privilege on.

CREATE VIEW information_schema.information_schema_catalog_name AS SELECT current_database() AS catalog_name;

CREATE VIEW information_schema.schemata AS
SELECT current_database() AS catalog_name, nspname AS schema_name, pg_get_userbyid(nspowner) AS schema_owner FROM pg_namespace
WHERE pgflat_owns(nspowner) OR has_schema_privilege(oid, 'CREATE, USAGE');

CREATE VIEW information_schema.character_sets AS
SELECT 'UTF8' AS character_set_name, 'UCS' AS character_repertoire, 'UTF8' AS form_of_use, current_database() AS default_collate_catalog;

CREATE VIEW information_schema.collations AS
SELECT current_database() AS collation_catalog, 'pg_catalog' AS collation_schema, collname AS collation_name, 'NO PAD' AS pad_attribute
FROM pg_collation;

CREATE VIEW information_schema.collation_character_set_applicability AS
SELECT collation_catalog, collation_schema, collation_name, 'UTF8' AS character_set_name FROM information_schema.collations;

CREATE VIEW information_schema.tables AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
  CASE WHEN relpersistence = 't' THEN 'LOCAL TEMPORARY' WHEN relkind = 'r' THEN 'BASE TABLE' ELSE 'VIEW' END AS table_type,
  CASE WHEN relkind = 'r' OR pg_relation_is_updatable(c.oid, false) & 8 = 8 THEN 'YES' ELSE 'NO' END AS is_insertable_into, 'NO' AS is_typed
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'v') AND NOT pg_is_other_temp_schema(n.oid)
  AND (pgflat_owns(relowner) OR pgflat_standard_sees(c.oid, true));

CREATE VIEW information_schema.views AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
  CASE WHEN pgflat_owns(relowner) THEN pg_get_viewdef(c.oid) END AS view_definition,
  CASE WHEN 'check_option=cascaded' = ANY (reloptions) THEN 'CASCADED' WHEN 'check_option=local' = ANY (reloptions) THEN 'LOCAL' ELSE 'NONE' END AS check_option,
  CASE pg_relation_is_updatable(c.oid, false) & 20 WHEN 20 THEN 'YES' ELSE 'NO' END AS is_updatable,
  CASE pg_relation_is_updatable(c.oid, false) & 8 WHEN 8 THEN 'YES' ELSE 'NO' END AS is_insertable_into,
  CASE WHEN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 80 = 80) THEN 'YES' ELSE 'NO' END AS is_trigger_updatable,
  CASE WHEN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 72 = 72) THEN 'YES' ELSE 'NO' END AS is_trigger_deletable,
  CASE WHEN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 68 = 68) THEN 'YES' ELSE 'NO' END AS is_trigger_insertable_into
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind = 'v' AND NOT pg_is_other_temp_schema(n.oid)
  AND (pgflat_owns(relowner) OR pgflat_standard_sees(c.oid, true));

-- A column of a domain is described by the domain's base type.
CREATE VIEW information_schema.columns AS
SELECT current_database() AS table_catalog, n.nspname AS table_schema, relname AS table_name, attname AS column_name, attnum AS ordinal_position,
  CASE WHEN attgenerated = '' THEN pg_get_expr(adbin, adrelid) END AS column_default,
  CASE WHEN attnotnull OR t.typnotnull THEN 'NO' ELSE 'YES' END AS is_nullable,
  pgflat_standard_type(base.oid) AS data_type,
  information_schema._pg_char_max_length(base.oid, greatest(atttypmod, t.typtypmod)) AS character_maximum_length,
  information_schema._pg_char_octet_length(base.oid, greatest(atttypmod, t.typtypmod)) AS character_octet_length,
  information_schema._pg_numeric_precision(base.oid, greatest(atttypmod, t.typtypmod)) AS numeric_precision,
  information_schema._pg_numeric_precision_radix(base.oid, atttypmod) AS numeric_precision_radix,
  information_schema._pg_numeric_scale(base.oid, greatest(atttypmod, t.typtypmod)) AS numeric_scale,
  information_schema._pg_datetime_precision(base.oid, greatest(atttypmod, t.typtypmod)) AS datetime_precision,
  information_schema._pg_interval_type(base.oid, greatest(atttypmod, t.typtypmod)) AS interval_type,
  collation_catalog, collation_schema, collname AS collation_name,
  CASE t.typtype WHEN 'd' THEN current_database() END AS domain_catalog,
  CASE t.typtype WHEN 'd' THEN tn.nspname END AS domain_schema,
  CASE t.typtype WHEN 'd' THEN t.typname END AS domain_name,
  current_database() AS udt_catalog, bn.nspname AS udt_schema, base.typname AS udt_name, attnum AS dtd_identifier, 'NO' AS is_self_referencing,
  CASE attidentity WHEN '' THEN 'NO' ELSE 'YES' END AS is_identity,
  CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END AS identity_generation,
  seqstart AS identity_start, seqincrement AS identity_increment, seqmax AS identity_maximum, seqmin AS identity_minimum,
  CASE WHEN seqcycle THEN 'YES' ELSE 'NO' END AS identity_cycle,
  CASE attgenerated WHEN '' THEN 'NEVER' ELSE 'ALWAYS' END AS is_generated,
  CASE WHEN attgenerated <> '' THEN pg_get_expr(adbin, adrelid) END AS generation_expression,
  CASE WHEN relkind = 'r' OR pg_column_is_updatable(c.oid, attnum, false) THEN 'YES' ELSE 'NO' END AS is_updatable
FROM pg_class c
JOIN pg_namespace n ON n.oid = relnamespace
JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
JOIN pg_type t ON t.oid = atttypid
JOIN pg_namespace tn ON tn.oid = t.typnamespace
JOIN pg_type base ON base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
JOIN pg_namespace bn ON bn.oid = base.typnamespace
LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
LEFT JOIN (SELECT oid, current_database() AS collation_catalog, 'pg_catalog' AS collation_schema, collname FROM pg_collation WHERE oid <> 100) co
  ON co.oid = attcollation
LEFT JOIN pg_sequence ON seqrelid = CASE WHEN attidentity <> '' THEN pgflat_owned_sequence(attrelid, attnum) END
WHERE relkind IN ('r', 'v') AND NOT pg_is_other_temp_schema(n.oid)
  AND (pgflat_owns(relowner) OR has_column_privilege(c.oid, attnum, 'SELECT, INSERT, UPDATE, REFERENCES'));

CREATE VIEW information_schema.column_udt_usage AS
SELECT udt_catalog, udt_schema, udt_name, table_catalog, table_schema, table_name, column_name FROM information_schema.columns;

CREATE VIEW information_schema.column_domain_usage AS
SELECT domain_catalog, domain_schema, domain_name, table_catalog, table_schema, table_name, column_name
FROM information_schema.columns WHERE domain_name IS NOT NULL;

CREATE VIEW information_schema.column_column_usage AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, used.attname AS column_name, g.attname AS dependent_column
FROM pg_depend JOIN pg_attrdef d ON d.oid = objid AND classid = d.tableoid AND refobjid = adrelid AND refobjsubid <> adnum
JOIN pg_attribute g ON (g.attrelid, g.attnum) = (adrelid, adnum) JOIN pg_attribute used ON (used.attrelid, used.attnum) = (adrelid, refobjsubid)
JOIN pg_class c ON c.oid = adrelid JOIN pg_namespace n ON n.oid = relnamespace
WHERE pgflat_owns(relowner);

CREATE VIEW information_schema.view_column_usage AS
SELECT current_database() AS view_catalog, vn.nspname AS view_schema, v.relname AS view_name,
  current_database() AS table_catalog, tn.nspname AS table_schema, t.relname AS table_name, attname AS column_name
FROM pg_depend JOIN pg_class v ON v.oid = objid JOIN pg_namespace vn ON vn.oid = v.relnamespace
JOIN pg_class t ON t.oid = refobjid JOIN pg_namespace tn ON tn.oid = t.relnamespace JOIN pg_attribute ON (attrelid, attnum) = (refobjid, refobjsubid)
WHERE classid = 'pg_rewrite'::regclass AND v.relkind = 'v' AND t.relkind IN ('r', 'v')
  AND pgflat_owns(t.relowner);

CREATE VIEW information_schema.view_table_usage AS
SELECT DISTINCT current_database() AS view_catalog, vn.nspname AS view_schema, v.relname AS view_name,
  current_database() AS table_catalog, tn.nspname AS table_schema, t.relname AS table_name
FROM pg_depend JOIN pg_class v ON v.oid = objid JOIN pg_namespace vn ON vn.oid = v.relnamespace
JOIN pg_class t ON t.oid = refobjid JOIN pg_namespace tn ON tn.oid = t.relnamespace
WHERE classid = 'pg_rewrite'::regclass AND deptype = 'n' AND v.relkind = 'v' AND t.relkind IN ('r', 'v')
  AND pgflat_owns(t.relowner);

CREATE VIEW information_schema.sequences AS
SELECT current_database() AS sequence_catalog, nspname AS sequence_schema, relname AS sequence_name, format_type(seqtypid, NULL) AS data_type,
  information_schema._pg_numeric_precision(seqtypid, -1) AS numeric_precision, 2 AS numeric_precision_radix, 0 AS numeric_scale,
  seqstart AS start_value, seqmin AS minimum_value, seqmax AS maximum_value, seqincrement AS increment,
  CASE WHEN seqcycle THEN 'YES' ELSE 'NO' END AS cycle_option
FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace
WHERE NOT pg_is_other_temp_schema(n.oid) AND seqrelid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'i')
  AND (pgflat_owns(relowner) OR has_sequence_privilege(seqrelid, 'SELECT, UPDATE, USAGE'));

CREATE VIEW information_schema.domains AS
SELECT current_database() AS domain_catalog, n.nspname AS domain_schema, d.typname AS domain_name, pgflat_standard_type(base.oid) AS data_type,
  information_schema._pg_char_max_length(base.oid, d.typtypmod) AS character_maximum_length,
  information_schema._pg_char_octet_length(base.oid, d.typtypmod) AS character_octet_length,
  information_schema._pg_numeric_precision(base.oid, d.typtypmod) AS numeric_precision,
  information_schema._pg_numeric_precision_radix(base.oid, d.typtypmod) AS numeric_precision_radix,
  information_schema._pg_numeric_scale(base.oid, d.typtypmod) AS numeric_scale,
  information_schema._pg_datetime_precision(base.oid, d.typtypmod) AS datetime_precision,
  information_schema._pg_interval_type(base.oid, d.typtypmod) AS interval_type,
  d.typdefault AS domain_default, current_database() AS udt_catalog, bn.nspname AS udt_schema, base.typname AS udt_name, 1 AS dtd_identifier
FROM pg_type d JOIN pg_namespace n ON n.oid = d.typnamespace
JOIN pg_type base ON base.oid = d.typbasetype JOIN pg_namespace bn ON bn.oid = base.typnamespace
WHERE (pgflat_owns(d.typowner) OR has_type_privilege(d.oid, 'USAGE'));

CREATE VIEW information_schema.domain_udt_usage AS
SELECT udt_catalog, udt_schema, udt_name, domain_catalog, domain_schema, domain_name FROM information_schema.domains;

CREATE VIEW information_schema.user_defined_types AS
SELECT current_database() AS user_defined_type_catalog, nspname AS user_defined_type_schema, relname AS user_defined_type_name,
  'STRUCTURED' AS user_defined_type_category, 'YES' AS is_instantiable
FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'c'
  AND (pgflat_owns(relowner) OR has_type_privilege(reltype, 'USAGE'));

CREATE VIEW information_schema.attributes AS
SELECT current_database() AS udt_catalog, n.nspname AS udt_schema, relname AS udt_name, attname AS attribute_name, attnum AS ordinal_position,
  CASE WHEN typnotnull THEN 'NO' ELSE 'YES' END AS is_nullable, pgflat_standard_type(atttypid) AS data_type,
  information_schema._pg_char_max_length(atttypid, atttypmod) AS character_maximum_length,
  information_schema._pg_char_octet_length(atttypid, atttypmod) AS character_octet_length,
  information_schema._pg_numeric_precision(atttypid, atttypmod) AS numeric_precision,
  information_schema._pg_numeric_precision_radix(atttypid, atttypmod) AS numeric_precision_radix,
  information_schema._pg_numeric_scale(atttypid, atttypmod) AS numeric_scale,
  information_schema._pg_datetime_precision(atttypid, atttypmod) AS datetime_precision,
  information_schema._pg_interval_type(atttypid, atttypmod) AS interval_type,
  current_database() AS attribute_udt_catalog, tn.nspname AS attribute_udt_schema, typname AS attribute_udt_name,
  attnum AS dtd_identifier, 'NO' AS is_derived_reference_attribute
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
JOIN pg_type t ON t.oid = atttypid JOIN pg_namespace tn ON tn.oid = typnamespace WHERE relkind = 'c'
  AND (pgflat_owns(relowner) OR has_type_privilege(reltype, 'USAGE'));

CREATE VIEW information_schema.element_types AS
SELECT current_database() AS object_catalog, n.nspname AS object_schema, relname AS object_name,
  CASE relkind WHEN 'c' THEN 'USER-DEFINED TYPE' ELSE 'TABLE' END AS object_type, attnum AS collection_type_identifier,
  pgflat_standard_type(e.oid) AS data_type, current_database() AS udt_catalog, en.nspname AS udt_schema, e.typname AS udt_name,
  'a' || attnum AS dtd_identifier
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
JOIN pg_type e ON e.typarray = atttypid JOIN pg_namespace en ON en.oid = e.typnamespace WHERE relkind IN ('r', 'v', 'c') AND NOT attisdropped
  AND (relkind = 'c' OR pgflat_owns(relowner) OR has_column_privilege(c.oid, attnum, 'SELECT, INSERT, UPDATE, REFERENCES'));

CREATE VIEW information_schema.routines AS
SELECT current_database() AS specific_catalog, n.nspname AS specific_schema, proname || '_' || p.oid AS specific_name,
  current_database() AS routine_catalog, n.nspname AS routine_schema, proname AS routine_name,
  CASE prokind WHEN 'f' THEN 'FUNCTION' WHEN 'p' THEN 'PROCEDURE' END AS routine_type, pgflat_standard_type(t.oid) AS data_type,
  CASE WHEN prokind <> 'p' THEN current_database() END AS type_udt_catalog, tn.nspname AS type_udt_schema, typname AS type_udt_name,
  CASE WHEN prokind <> 'p' THEN 0 END AS dtd_identifier,
  CASE lanname WHEN 'sql' THEN 'SQL' ELSE 'EXTERNAL' END AS routine_body, CASE WHEN pgflat_owns(proowner) THEN prosrc END AS routine_definition,
  CASE lanname WHEN 'c' THEN prosrc END AS external_name, upper(lanname) AS external_language, 'GENERAL' AS parameter_style,
  CASE provolatile WHEN 'i' THEN 'YES' ELSE 'NO' END AS is_deterministic, 'MODIFIES' AS sql_data_access,
  CASE WHEN prokind = 'p' THEN NULL WHEN proisstrict THEN 'YES' ELSE 'NO' END AS is_null_call,
  'YES' AS schema_level_routine, 0 AS max_dynamic_result_sets, CASE WHEN prosecdef THEN 'DEFINER' ELSE 'INVOKER' END AS security_type,
  'NO' AS as_locator, 'NO' AS is_udt_dependent
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
LEFT JOIN pg_type t ON t.oid = prorettype AND prokind <> 'p' LEFT JOIN pg_namespace tn ON tn.oid = typnamespace
WHERE (pgflat_owns(proowner) OR has_function_privilege(p.oid, 'EXECUTE'));

CREATE VIEW information_schema.parameters AS
SELECT current_database() AS specific_catalog, n.nspname AS specific_schema, proname || '_' || p.oid AS specific_name, place AS ordinal_position,
  CASE WHEN proargmodes[place] IN ('o', 't') THEN 'OUT' WHEN proargmodes[place] = 'b' THEN 'INOUT' ELSE 'IN' END AS parameter_mode,
  'NO' AS is_result, 'NO' AS as_locator, nullif(proargnames[place], '') AS parameter_name, pgflat_standard_type(t.oid) AS data_type,
  current_database() AS udt_catalog, tn.nspname AS udt_schema, typname AS udt_name, place AS dtd_identifier,
  CASE WHEN pgflat_owns(proowner) THEN pg_get_function_arg_default(p.oid, place::int) END AS parameter_default
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
CROSS JOIN unnest(coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY AS a (type, place)
JOIN pg_type t ON t.oid = a.type JOIN pg_namespace tn ON tn.oid = typnamespace
WHERE (pgflat_owns(proowner) OR has_function_privilege(p.oid, 'EXECUTE'));

-- The bits of tgtype are: 1 for each row, 2 before, 4 INSERT, 8 DELETE, 16 UPDATE, 64 instead.
CREATE VIEW information_schema.triggers AS
SELECT current_database() AS trigger_catalog, nspname AS trigger_schema, tgname AS trigger_name, event AS event_manipulation,
  current_database() AS event_object_catalog, nspname AS event_object_schema, relname AS event_object_table,
  rank() OVER (PARTITION BY tgrelid, event, tgtype & 67 ORDER BY tgname) AS action_order,
  substring(pg_get_triggerdef(t.oid) FROM ' FOR EACH [A-Z]+ WHEN \((.+)\) EXECUTE FUNCTION ') AS action_condition,
  substring(pg_get_triggerdef(t.oid) FROM ' (EXECUTE FUNCTION .*)') AS action_statement,
  CASE tgtype & 1 WHEN 1 THEN 'ROW' ELSE 'STATEMENT' END AS action_orientation,
  CASE tgtype & 66 WHEN 2 THEN 'BEFORE' WHEN 64 THEN 'INSTEAD OF' ELSE 'AFTER' END AS action_timing,
  tgoldtable AS action_reference_old_table, tgnewtable AS action_reference_new_table
FROM pg_trigger t JOIN pg_class c ON c.oid = tgrelid JOIN pg_namespace n ON n.oid = relnamespace
JOIN (VALUES (4, 'INSERT'), (8, 'DELETE'), (16, 'UPDATE')) AS e (bit, event) ON tgtype & e.bit <> 0
WHERE (pgflat_owns(relowner) OR pgflat_standard_sees(c.oid, false));
