-- The statistics views. Rows are counted exactly. Activity is not counted, so those columns are NULL.

CREATE VIEW pg_catalog.pg_stat_database AS
SELECT d.oid AS datid, datname, (SELECT count(*) FROM pg_stat_activity a WHERE a.datid = d.oid) AS numbackends FROM pg_database d;

CREATE VIEW pg_catalog.pg_stat_gssapi AS
SELECT pid, false AS gss_authenticated, false AS encrypted, false AS credentials_delegated FROM pg_stat_activity;

CREATE VIEW pg_catalog.pg_stat_all_tables AS
SELECT c.oid AS relid, nspname AS schemaname, relname, pg_stat_get_live_tuples(c.oid) AS n_live_tup, 0 AS n_dead_tup
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'm');

CREATE VIEW pg_catalog.pg_stat_all_indexes AS
SELECT relid, indexrelid, schemaname, t.relname, i.relname AS indexrelname
FROM pg_stat_all_tables t JOIN pg_index ON indrelid = relid JOIN pg_class i ON i.oid = indexrelid;

CREATE VIEW pg_catalog.pg_statio_all_tables AS SELECT relid, schemaname, relname FROM pg_stat_all_tables;
CREATE VIEW pg_catalog.pg_stat_xact_all_tables AS SELECT relid, schemaname, relname FROM pg_stat_all_tables;
CREATE VIEW pg_catalog.pg_statio_all_indexes AS SELECT relid, indexrelid, schemaname, relname, indexrelname FROM pg_stat_all_indexes;

CREATE VIEW pg_catalog.pg_statio_all_sequences AS
SELECT c.oid AS relid, nspname AS schemaname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'S';

CREATE VIEW pg_catalog.pg_stat_user_tables AS SELECT * FROM pg_stat_all_tables WHERE relid >= 16384;
CREATE VIEW pg_catalog.pg_stat_sys_tables AS SELECT * FROM pg_stat_all_tables WHERE relid < 16384;
CREATE VIEW pg_catalog.pg_stat_user_indexes AS SELECT * FROM pg_stat_all_indexes WHERE relid >= 16384;
CREATE VIEW pg_catalog.pg_stat_sys_indexes AS SELECT * FROM pg_stat_all_indexes WHERE relid < 16384;
CREATE VIEW pg_catalog.pg_stat_xact_user_tables AS SELECT * FROM pg_stat_xact_all_tables WHERE relid >= 16384;
CREATE VIEW pg_catalog.pg_stat_xact_sys_tables AS SELECT * FROM pg_stat_xact_all_tables WHERE relid < 16384;
CREATE VIEW pg_catalog.pg_statio_user_tables AS SELECT * FROM pg_statio_all_tables WHERE relid >= 16384;
CREATE VIEW pg_catalog.pg_statio_sys_tables AS SELECT * FROM pg_statio_all_tables WHERE relid < 16384;
CREATE VIEW pg_catalog.pg_statio_user_indexes AS SELECT * FROM pg_statio_all_indexes WHERE relid >= 16384;
CREATE VIEW pg_catalog.pg_statio_sys_indexes AS SELECT * FROM pg_statio_all_indexes WHERE relid < 16384;
CREATE VIEW pg_catalog.pg_statio_user_sequences AS SELECT * FROM pg_statio_all_sequences WHERE relid >= 16384;
CREATE VIEW pg_catalog.pg_statio_sys_sequences AS SELECT * FROM pg_statio_all_sequences WHERE relid < 16384;
