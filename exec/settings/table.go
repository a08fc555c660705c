package settings

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pgflat/pgflat/internal/version"
)

var (
	table        = slices.Concat(behaviour, identities, transactions, restricted, facts, connections, limits(), serverTuning, tuning, plannerSwitches())
	reportedRows = slices.DeleteFunc(slices.Clone(table), func(s *setting) bool { return !s.isReported })
	byKey        = indexByKey(table)

	reservedPrefixes = []string{"hnsw", "ivfflat"}
	severities       = []string{"debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error"}
	noticeLevels     = map[string]string{"DEBUG": "debug1", "LOG": "log", "NOTICE": "notice", "WARNING": "warning"}
	logLevels        = slices.Concat(severities[:5], []string{"info", "notice", "warning", "error", "log", "fatal", "panic"})
	isolationLevels  = []string{"serializable", "repeatable read", "read committed", "read uncommitted"}
)

func indexByKey(rows []*setting) map[string]*setting {
	index := map[string]*setting{}
	for _, row := range rows {
		index[row.key] = row
	}
	return index
}

// behaviour lists the settings that change what a session does.
var behaviour = []*setting{
	boolean("plpgsql.check_asserts", "on"),
	text("application_name", "").applies(cleanName).reported(),
	enum("bytea_output", "hex", "escape", "hex").applies(setByteaOutput).binding(),
	text("client_encoding", "UTF8").applies(checkEncoding).reported(),
	enum("client_min_messages", "notice", severities...).alias("debug", "debug2").stores(func(v *Values) *string { return &v.minSeverity }),
	text("DateStyle", "ISO, MDY").list().applies(setDateStyle).reported().binding(),
	text("default_text_search_config", "pg_catalog.english").applies(checkSearchConfig),
	integer("extra_float_digits", "1", plain, -15, 3).applies(setFloatDigits).binding(),
	boolean("fsync", "on").stores(func(v *Values) *string { return &v.fsync }).serverWide(atReload),
	enum("IntervalStyle", "postgres", "postgres", "postgres_verbose", "sql_standard", "iso_8601").applies(setIntervalStyle).reported().binding(),
	text(restrictKinds, "").list().applies(restrictViews).binding(),
	boolean("row_security", "on").stores(func(v *Values) *string { return &v.RowSecurity }),
	text("search_path", `"$user", public`).nameList().applies(setSearchPath).reported().binding(),
	enum("session_replication_role", "origin", "origin", "replica", "local").stores(func(v *Values) *string { return &v.ReplicationRole }).forSuperusers(),
	enum("synchronous_commit", "on", "local", "remote_write", "remote_apply", "on", "off").stores(func(v *Values) *string { return &v.synchronousCommit }),
	text("TimeZone", "UTC").applies(setTimeZone).reported().binding(),

	timeout("idle_in_transaction_session_timeout", "1d", func(t *Timeouts) *time.Duration { return &t.IdleInTransaction }),
	timeout("idle_session_timeout", "0", func(t *Timeouts) *time.Duration { return &t.Idle }),
	timeout("lock_timeout", "0", func(t *Timeouts) *time.Duration { return &t.Lock }),
	timeout("statement_timeout", "0", func(t *Timeouts) *time.Duration { return &t.Statement }),
	timeout("transaction_timeout", "0", func(t *Timeouts) *time.Duration { return &t.Transaction }),
}

var transactions = []*setting{
	boolean("default_transaction_deferrable", "off").stores(func(v *Values) *string { return &v.Default.Deferrable }),
	enum("default_transaction_isolation", "read committed", isolationLevels...).stores(func(v *Values) *string { return &v.Default.Isolation }),
	boolean("default_transaction_read_only", "off").stores(func(v *Values) *string { return &v.Default.ReadOnly }).reported(),
	boolean("transaction_deferrable", "off").isMode(func(v *Values) *string { return &v.Transaction.Deferrable }),
	enum("transaction_isolation", "read committed", isolationLevels...).isMode(func(v *Values) *string { return &v.Transaction.Isolation }),
	boolean("transaction_read_only", "off").isMode(func(v *Values) *string { return &v.Transaction.ReadOnly }),
}

// restricted lists the settings that work only with some of PostgreSQL's values.
var restricted = []*setting{
	boolean("array_nulls", "on").only(),
	text("plpgsql.extra_errors", "none").only(""),
	enum("plpgsql.variable_conflict", "error", "error", "use_variable", "use_column").only(),
	enum("backslash_quote", "safe_encoding", "safe_encoding", "on", "off").only("on"),
	text("default_table_access_method", "heap").only(),
	text("default_tablespace", "").only("pg_default"),
	boolean("default_with_oids", "off").only(),
	boolean("exit_on_error", "off").only(),
	locale("lc_messages", english...).forSuperusers(), locale("lc_monetary"), locale("lc_numeric", english...), locale("lc_time", english...),
	boolean("quote_all_identifiers", "off").only(),
	boolean("standard_conforming_strings", "on").only().reported(),
	text("temp_tablespaces", "").only("pg_default"),
	text("timezone_abbreviations", "Default").only(),
	boolean("transform_null_equals", "off").only(),
}

// english names the locale whose messages, separators, days and months are those of C.
var english = []string{"en_US.UTF-8", "en_US.utf8"}

func locale(name string, others ...string) *setting {
	return text(name, "C.UTF-8").only(append([]string{"C", "C.utf8", "POSIX"}, others...)...)
}

// facts lists the settings that describe the server.
var facts = []*setting{
	fixed("archive_mode", "off", atRestart),
	fixed("block_size", "8192", never),
	fixed("in_hot_standby", "off", never).reported(),
	fixed("integer_datetimes", "on", never).reported(),
	fixed("log_timezone", "UTC", atReload),
	fixed("max_function_args", "100", never),
	fixed("max_identifier_length", "63", never),
	fixed("max_index_keys", "32", never),
	fixed("max_prepared_transactions", "0", atRestart),
	fixed("server_encoding", "UTF8", never).reported(),
	fixed("server_version", version.Server, never).reported(),
	fixed("server_version_num", version.ServerNumber, never),
	fixed("track_commit_timestamp", "off", atRestart),
}

// tuning lists the settings that have no bearing on results here.
var tuning = []*setting{
	integer("hnsw.ef_search", "40", plain, 1, 1000),
	enum("hnsw.iterative_scan", "off", "off", "relaxed_order", "strict_order"),
	integer("hnsw.max_scan_tuples", "20000", plain, 1, math.MaxInt32),
	float("hnsw.scan_mem_multiplier", "1", 1, 1000),
	enum("ivfflat.iterative_scan", "off", "off", "relaxed_order"),
	integer("ivfflat.max_probes", "32768", plain, 1, 32768),
	integer("ivfflat.probes", "1", plain, 1, 32768),

	boolean("check_function_bodies", "on"),
	integer("client_connection_check_interval", "0", milliseconds, 0, math.MaxInt32),
	integer("commit_delay", "0", plain, 0, 100000).forSuperusers(),
	integer("commit_siblings", "5", plain, 0, 1000),
	enum("constraint_exclusion", "partition", "partition", "on", "off"),
	cost("cpu_index_tuple_cost", "0.005"),
	cost("cpu_operator_cost", "0.0025"),
	cost("cpu_tuple_cost", "0.01"),
	float("cursor_tuple_fraction", "0.1", 0, 1),
	integer("deadlock_timeout", "1s", milliseconds, 1, math.MaxInt32).forSuperusers(),
	integer("default_statistics_target", "100", plain, 1, 10000),
	enum("default_toast_compression", "pglz", "pglz", "lz4"),
	integer("effective_cache_size", "4GB", blocks, 1, math.MaxInt32),
	integer("effective_io_concurrency", "16", plain, 0, 1000),
	boolean("escape_string_warning", "on"),
	integer("from_collapse_limit", "8", plain, 1, math.MaxInt32),
	boolean("geqo", "on"),
	integer("geqo_threshold", "12", plain, 2, math.MaxInt32),
	float("hash_mem_multiplier", "2", 1, 1000),
	boolean("jit", "on"),
	float("jit_above_cost", "100000", -1, math.MaxFloat64),
	integer("join_collapse_limit", "8", plain, 1, math.MaxInt32),
	boolean("log_duration", "off").forSuperusers(),
	boolean("log_lock_waits", "off").forSuperusers(),
	integer("log_min_duration_statement", "-1", milliseconds, -1, math.MaxInt32).forSuperusers(),
	enum("log_min_error_statement", "error", logLevels...).forSuperusers(),
	enum("log_min_messages", "warning", logLevels...).forSuperusers(),
	enum("log_statement", "none", "none", "ddl", "mod", "all").forSuperusers(),
	integer("maintenance_io_concurrency", "16", plain, 0, 1000),
	integer("maintenance_work_mem", "64MB", kilobytes, 64, math.MaxInt32),
	integer("max_parallel_maintenance_workers", "2", plain, 0, 1024),
	integer("max_parallel_workers", "8", plain, 0, 1024),
	integer("max_parallel_workers_per_gather", "2", plain, 0, 1024),
	integer("max_stack_depth", "2MB", kilobytes, 100, math.MaxInt32).forSuperusers(),
	integer("min_parallel_index_scan_size", "512kB", blocks, 0, math.MaxInt32/3),
	integer("min_parallel_table_scan_size", "8MB", blocks, 0, math.MaxInt32/3),
	boolean("parallel_leader_participation", "on"),
	cost("parallel_setup_cost", "1000"),
	cost("parallel_tuple_cost", "0.1"),
	enum("password_encryption", "scram-sha-256", "md5", "scram-sha-256"),
	enum("plan_cache_mode", "auto", "auto", "force_generic_plan", "force_custom_plan"),
	cost("random_page_cost", "4"),
	integer("scram_iterations", "4096", plain, 1, math.MaxInt32).reported(),
	cost("seq_page_cost", "1"),
	boolean("synchronize_seqscans", "on"),
	integer("tcp_keepalives_count", "0", plain, 0, math.MaxInt32),
	integer("tcp_keepalives_idle", "0", seconds, 0, math.MaxInt32),
	integer("tcp_keepalives_interval", "0", seconds, 0, math.MaxInt32),
	integer("tcp_user_timeout", "0", milliseconds, 0, math.MaxInt32),
	integer("temp_buffers", "8MB", blocks, 100, math.MaxInt32/2),
	integer("temp_file_limit", "-1", kilobytes, -1, math.MaxInt32).forSuperusers(),
	boolean("track_activities", "on").forSuperusers(),
	boolean("track_counts", "off").forSuperusers(),
	boolean("track_io_timing", "off").forSuperusers(),
	enum("wal_compression", "off", "pglz", "lz4", "zstd", "on", "off").forSuperusers(),
	integer("work_mem", "4MB", kilobytes, 64, math.MaxInt32),
	enum("xmlbinary", "base64", "base64", "hex"),
	enum("xmloption", "content", "content", "document"),
}

// plannerSwitches returns the settings that steer PostgreSQL's planner away from a method.
func plannerSwitches() []*setting {
	rows := []*setting{boolean("enable_partitionwise_aggregate", "off"), boolean("enable_partitionwise_join", "off")}
	for method := range strings.FieldsSeq(`async_append bitmapscan distinct_reordering gathermerge group_by_reordering
		hashagg hashjoin incremental_sort indexonlyscan indexscan material memoize mergejoin nestloop parallel_append
		parallel_hash partition_pruning presorted_aggregate self_join_elimination seqscan sort tidscan`) {
		rows = append(rows, boolean("enable_"+method, "on"))
	}
	return rows
}
