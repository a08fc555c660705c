-- The relations of pg_catalog that follow from others, or never change.

CREATE VIEW pg_catalog.pg_language AS
SELECT *, 10 AS lanowner, CASE WHEN lanispl THEN 'plpgsql_call_handler'::regproc ELSE 0 END AS lanplcallfoid
FROM (VALUES (12, 'internal', false, false), (13, 'c', false, false), (14, 'sql', false, true), (13901, 'plpgsql', true, true))
  AS l (oid, lanname, lanispl, lanpltrusted);

CREATE VIEW pg_catalog.pg_collation AS
SELECT *, 11 AS collnamespace, 10 AS collowner, true AS collisdeterministic, collcollate AS collctype FROM (VALUES
  (100, 'default', 'd', -1, NULL, NULL), (811, 'pg_c_utf8', 'b', 6, NULL, 'C.UTF-8'), (950, 'C', 'c', -1, 'C', NULL),
  (951, 'POSIX', 'c', -1, 'POSIX', NULL), (962, 'ucs_basic', 'b', 6, NULL, 'C'),
  (12345, 'C.utf8', 'c', 6, 'C.utf8', NULL), (12346, 'C.UTF-8', 'c', 6, 'C.UTF-8', NULL)
) AS c (oid, collname, collprovider, collencoding, collcollate, colllocale);

CREATE VIEW pg_catalog.pg_tablespace AS
SELECT *, 10 AS spcowner FROM (VALUES (1663, 'pg_default'), (1664, 'pg_global')) AS t (oid, spcname);

CREATE VIEW pg_catalog.pg_ts_parser AS SELECT 3722 AS oid, 'default' AS prsname, 11 AS prsnamespace;

CREATE VIEW pg_catalog.pg_ts_config AS
SELECT name::regconfig::oid AS oid, name AS cfgname, 11 AS cfgnamespace, 10 AS cfgowner, 3722 AS cfgparser
FROM unnest(ARRAY['simple', 'english']) AS name;

CREATE VIEW pg_catalog.pg_ts_template AS
SELECT *, 11 AS tmplnamespace FROM (VALUES (3727, 'simple'), (13280, 'snowball')) AS t (oid, tmplname);

CREATE VIEW pg_catalog.pg_ts_dict AS
SELECT dictname::regdictionary::oid AS oid, *, 11 AS dictnamespace, 10 AS dictowner
FROM (VALUES ('simple', 3727), ('english_stem', 13280)) AS d (dictname, dicttemplate);

CREATE VIEW pg_catalog.pg_opfamily AS
SELECT oid, opcmethod AS opfmethod, opcname AS opfname, opcnamespace AS opfnamespace, opcowner AS opfowner FROM pg_opclass;

CREATE VIEW pg_catalog.pg_aggregate AS
SELECT oid AS aggfnoid, 'n' AS aggkind, 'r' AS aggfinalmodify, 'r' AS aggmfinalmodify, 2281 AS aggtranstype FROM pg_proc WHERE prokind = 'a';

CREATE VIEW pg_catalog.pg_init_privs AS
SELECT oid AS objoid, tableoid AS classoid, 'i' AS privtype, nspacl AS initprivs FROM pg_namespace WHERE oid = 11
UNION ALL SELECT 2200, 'pg_namespace'::regclass, 'i', acldefault('n', 6171) || makeaclitem(0, 6171, 'USAGE', false)
UNION ALL SELECT oid, tableoid, 'i', relacl FROM pg_class WHERE relnamespace = 11 AND relacl IS NOT NULL;

CREATE VIEW pg_catalog.pg_roles AS
SELECT oid, rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolconnlimit,
  '********' AS rolpassword, rolvaliduntil, rolbypassrls, setconfig AS rolconfig
FROM pg_authid LEFT JOIN pg_db_role_setting ON (setrole, setdatabase) = (oid, 0);

CREATE VIEW pg_catalog.pg_shadow AS
SELECT rolname AS usename, oid AS usesysid, rolcreatedb AS usecreatedb, rolsuper AS usesuper, rolreplication AS userepl,
  rolbypassrls AS usebypassrls, rolpassword AS passwd, rolvaliduntil AS valuntil, setconfig AS useconfig
FROM pg_authid LEFT JOIN pg_db_role_setting ON (setrole, setdatabase) = (oid, 0) WHERE rolcanlogin;

CREATE VIEW pg_catalog.pg_user AS
SELECT usename, usesysid, usecreatedb, usesuper, userepl, usebypassrls, '********' AS passwd, valuntil, useconfig FROM pg_shadow;

CREATE VIEW pg_catalog.pg_group AS
SELECT rolname AS groname, oid AS grosysid, ARRAY(SELECT member FROM pg_auth_members WHERE roleid = a.oid) AS grolist
FROM pg_authid a WHERE NOT rolcanlogin;

CREATE VIEW pg_catalog.pg_policies AS
SELECT nspname AS schemaname, relname AS tablename, polname AS policyname,
  CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END AS permissive,
  CASE WHEN polroles[1] = 0 THEN '{public}' ELSE ARRAY(SELECT rolname FROM pg_authid WHERE oid = ANY (polroles) ORDER BY 1) END AS roles,
  CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END AS cmd,
  pg_get_expr(polqual, polrelid) AS qual, pg_get_expr(polwithcheck, polrelid) AS with_check
FROM pg_policy JOIN pg_class c ON c.oid = polrelid JOIN pg_namespace n ON n.oid = relnamespace;

CREATE VIEW pg_catalog.pg_tables AS
SELECT nspname AS schemaname, relname AS tablename, pg_get_userbyid(relowner) AS tableowner, relhasindex AS hasindexes,
  relhasrules AS hasrules, relhastriggers AS hastriggers, relrowsecurity AS rowsecurity
FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'r';

CREATE VIEW pg_catalog.pg_views AS
SELECT nspname AS schemaname, relname AS viewname, pg_get_userbyid(relowner) AS viewowner, pg_get_viewdef(c.oid) AS definition
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'v';

CREATE VIEW pg_catalog.pg_matviews AS
SELECT nspname AS schemaname, relname AS matviewname, pg_get_userbyid(relowner) AS matviewowner, relhasindex AS hasindexes,
  relispopulated AS ispopulated, pg_get_viewdef(c.oid) AS definition
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'm';

CREATE VIEW pg_catalog.pg_indexes AS
SELECT nspname AS schemaname, t.relname AS tablename, i.relname AS indexname, pg_get_indexdef(indexrelid) AS indexdef
FROM pg_index JOIN pg_class t ON t.oid = indrelid JOIN pg_class i ON i.oid = indexrelid JOIN pg_namespace n ON n.oid = t.relnamespace;

CREATE VIEW pg_catalog.pg_sequences AS
SELECT nspname AS schemaname, relname AS sequencename, pg_get_userbyid(relowner) AS sequenceowner, seqtypid AS data_type,
  seqstart AS start_value, seqmin AS min_value, seqmax AS max_value, seqincrement AS increment_by, seqcycle AS cycle,
  seqcache AS cache_size, CASE WHEN has_sequence_privilege(seqrelid, 'SELECT, USAGE') THEN pg_sequence_last_value(seqrelid) END AS last_value
FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace
WHERE NOT pg_is_other_temp_schema(n.oid);

CREATE VIEW pg_catalog.pg_available_extensions AS
SELECT name, default_version, extversion AS installed_version, comment FROM pg_available_extensions() LEFT JOIN pg_extension ON extname = name;

CREATE VIEW pg_catalog.pg_available_extension_versions AS
SELECT name, default_version AS version, installed_version IS NOT NULL AS installed, true AS superuser, name <> 'vector' AS trusted,
  name <> 'plpgsql' AS relocatable, CASE name WHEN 'plpgsql' THEN 'pg_catalog' END AS schema, comment
FROM pg_available_extensions;

CREATE VIEW pg_catalog.pg_timezone_names AS SELECT * FROM pg_timezone_names();
