-- The views of information_schema that describe constraints. A role sees those of what it owns or may change.

CREATE VIEW information_schema.table_constraints AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
  current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
  CASE contype WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' WHEN 'f' THEN 'FOREIGN KEY' ELSE 'CHECK' END AS constraint_type,
  CASE WHEN condeferrable THEN 'YES' ELSE 'NO' END AS is_deferrable, CASE WHEN condeferred THEN 'YES' ELSE 'NO' END AS initially_deferred,
  'YES' AS enforced, CASE WHEN contype <> 'u' THEN NULL WHEN indnullsnotdistinct THEN 'NO' ELSE 'YES' END AS nulls_distinct
FROM pg_constraint JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = relnamespace LEFT JOIN pg_index ON indexrelid = conindid
WHERE contype <> 't' AND NOT pg_is_other_temp_schema(n.oid)
  AND (pgflat_owns(relowner) OR pgflat_standard_sees(c.oid, false));

CREATE VIEW information_schema.key_column_usage AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
  current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, attname AS column_name,
  array_position(conkey, attnum) AS ordinal_position,
  array_position(indkey::int2[], confkey[array_position(conkey, attnum)]) + 1 AS position_in_unique_constraint
FROM pg_constraint JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_index ON indexrelid = conindid
CROSS JOIN unnest(conkey) AS k (number) JOIN pg_attribute ON (attrelid, attnum) = (conrelid, number)
WHERE NOT pg_is_other_temp_schema(n.oid)
  AND (pgflat_owns(relowner) OR has_column_privilege(c.oid, attnum, 'SELECT, INSERT, UPDATE, REFERENCES'));

-- For a foreign key these two give what it refers to.
CREATE VIEW information_schema.constraint_column_usage AS
SELECT current_database() AS table_catalog, tn.nspname AS table_schema, relname AS table_name, attname AS column_name,
  current_database() AS constraint_catalog, n.nspname AS constraint_schema, conname AS constraint_name
FROM pg_constraint JOIN pg_namespace n ON n.oid = connamespace
JOIN pg_class t ON t.oid = coalesce(nullif(confrelid, 0), conrelid) JOIN pg_namespace tn ON tn.oid = relnamespace
JOIN pg_attribute ON attrelid = t.oid AND attnum = ANY (coalesce(confkey, conkey))
WHERE pgflat_owns(relowner);

CREATE VIEW information_schema.constraint_table_usage AS
SELECT current_database() AS table_catalog, tn.nspname AS table_schema, relname AS table_name,
  current_database() AS constraint_catalog, n.nspname AS constraint_schema, conname AS constraint_name
FROM pg_constraint JOIN pg_namespace n ON n.oid = connamespace
JOIN pg_class t ON t.oid = coalesce(nullif(confrelid, 0), conrelid) JOIN pg_namespace tn ON tn.oid = relnamespace
WHERE contype IN ('p', 'u', 'f')
  AND pgflat_owns(relowner);

CREATE VIEW information_schema.referential_constraints AS
WITH action (letter, words) AS (VALUES ('a', 'NO ACTION'), ('r', 'RESTRICT'), ('c', 'CASCADE'), ('n', 'SET NULL'), ('d', 'SET DEFAULT'))
SELECT current_database() AS constraint_catalog, n.nspname AS constraint_schema, f.conname AS constraint_name,
  CASE WHEN u.oid IS NOT NULL THEN current_database() END AS unique_constraint_catalog, un.nspname AS unique_constraint_schema,
  u.conname AS unique_constraint_name, CASE f.confmatchtype WHEN 'f' THEN 'FULL' ELSE 'NONE' END AS match_option,
  on_update.words AS update_rule, on_delete.words AS delete_rule
FROM pg_constraint f JOIN pg_namespace n ON n.oid = f.connamespace
JOIN action on_update ON on_update.letter = f.confupdtype::text JOIN action on_delete ON on_delete.letter = f.confdeltype::text
LEFT JOIN pg_constraint u ON u.conindid = f.conindid AND u.contype <> 'f' LEFT JOIN pg_namespace un ON un.oid = u.connamespace
WHERE pgflat_standard_sees(f.conrelid, false);

CREATE VIEW information_schema.check_constraints AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
  CASE contype WHEN 'c' THEN pg_get_expr(conbin, conrelid) ELSE coalesce(attname, 'VALUE') || ' IS NOT NULL' END AS check_clause
FROM pg_constraint JOIN pg_namespace n ON n.oid = connamespace LEFT JOIN pg_attribute ON (attrelid, attnum) = (conrelid, conkey[1])
LEFT JOIN pg_class c ON c.oid = conrelid LEFT JOIN pg_type t ON t.oid = contypid
WHERE contype IN ('c', 'n')
  AND pgflat_owns(coalesce(relowner, typowner));

CREATE VIEW information_schema.domain_constraints AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
  current_database() AS domain_catalog, nspname AS domain_schema, typname AS domain_name, 'NO' AS is_deferrable, 'NO' AS initially_deferred
FROM pg_constraint JOIN pg_type t ON t.oid = contypid JOIN pg_namespace n ON n.oid = connamespace
WHERE (pgflat_owns(typowner) OR has_type_privilege(t.oid, 'USAGE'));
