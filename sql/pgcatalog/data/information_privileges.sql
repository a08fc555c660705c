-- The views of information_schema that describe roles and privileges. A role sees the grants that it
-- has made or received.

CREATE VIEW information_schema.enabled_roles AS SELECT rolname AS role_name FROM pg_authid WHERE pg_has_role(oid, 'USAGE');

CREATE VIEW information_schema.applicable_roles AS
SELECT pg_get_userbyid(member) AS grantee, pg_get_userbyid(roleid) AS role_name, CASE WHEN admin_option THEN 'YES' ELSE 'NO' END AS is_grantable
FROM (SELECT member, roleid, admin_option FROM pg_auth_members
  UNION SELECT datdba, 6171, false FROM pg_database WHERE datname = current_database()) m
WHERE pg_has_role(member, 'USAGE');

CREATE VIEW information_schema.administrable_role_authorizations AS
SELECT * FROM information_schema.applicable_roles WHERE is_grantable = 'YES';

CREATE VIEW information_schema.table_privileges AS
SELECT g.*, current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
  CASE privilege_type WHEN 'SELECT' THEN 'YES' ELSE 'NO' END AS with_hierarchy
FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace CROSS JOIN pgflat_standard_grants(coalesce(relacl, acldefault('r', relowner)), relowner) g
WHERE relkind IN ('r', 'v') AND privilege_type <> 'MAINTAIN';

CREATE VIEW information_schema.column_privileges AS
WITH relation AS NOT MATERIALIZED (
  SELECT c.oid, nspname, relname, relowner, coalesce(relacl, acldefault('r', relowner)) AS acl
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'v'))
SELECT *, current_database() AS table_catalog FROM (
  SELECT g.*, nspname AS table_schema, relname AS table_name, attname AS column_name
  FROM relation CROSS JOIN pgflat_standard_grants(acl, relowner) g
  JOIN pg_attribute ON attrelid = oid AND attnum > 0 AND NOT attisdropped AND attacl IS NULL
  UNION ALL SELECT DISTINCT g.*, nspname, relname, attname
  FROM relation JOIN pg_attribute ON attrelid = oid AND attacl IS NOT NULL CROSS JOIN pgflat_standard_grants(acl || attacl, relowner) g
) granted WHERE privilege_type IN ('INSERT', 'SELECT', 'UPDATE', 'REFERENCES');

CREATE VIEW information_schema.routine_privileges AS
SELECT g.*, current_database() AS specific_catalog, nspname AS specific_schema, proname || '_' || p.oid AS specific_name,
  current_database() AS routine_catalog, nspname AS routine_schema, proname AS routine_name
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace CROSS JOIN pgflat_standard_grants(coalesce(proacl, acldefault('f', proowner)), proowner) g;

CREATE VIEW information_schema.udt_privileges AS
SELECT grantor, grantee, current_database() AS udt_catalog, nspname AS udt_schema, typname AS udt_name, 'TYPE USAGE' AS privilege_type, is_grantable
FROM pg_type JOIN pg_namespace n ON n.oid = typnamespace CROSS JOIN pgflat_standard_grants(coalesce(typacl, acldefault('T', typowner)), typowner)
WHERE typtype = 'c';

CREATE VIEW information_schema.usage_privileges AS
SELECT g.*, current_database() AS object_catalog, nspname AS object_schema, object_name, object_type
FROM (SELECT typnamespace, typname, 'DOMAIN', coalesce(typacl, acldefault('T', typowner)), typowner FROM pg_type WHERE typtype = 'd'
  UNION ALL SELECT relnamespace, relname, 'SEQUENCE', coalesce(relacl, acldefault('r', relowner)), relowner FROM pg_class WHERE relkind = 'S'
  UNION ALL SELECT collnamespace, collname, 'COLLATION', ARRAY[makeaclitem(0, collowner, 'USAGE', false)], collowner FROM pg_collation
) AS o (namespace, object_name, object_type, acl, owner)
JOIN pg_namespace n ON n.oid = namespace CROSS JOIN pgflat_standard_grants(acl, owner) g
WHERE privilege_type = 'USAGE';

CREATE VIEW information_schema.role_table_grants AS
SELECT * FROM information_schema.table_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');

CREATE VIEW information_schema.role_column_grants AS
SELECT * FROM information_schema.column_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');

CREATE VIEW information_schema.role_routine_grants AS
SELECT * FROM information_schema.routine_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');

CREATE VIEW information_schema.role_udt_grants AS
SELECT * FROM information_schema.udt_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');

CREATE VIEW information_schema.role_usage_grants AS
SELECT * FROM information_schema.usage_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');
