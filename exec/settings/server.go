package settings

import (
	"math"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Server is the settings that are the same for every session, and fixed when the server starts.
type Server struct {
	MaxConnections, ReservedForSuperusers int
	AuthenticationSeconds                 int
	// The rest are for each session.
	MaxMessageKilobytes, MaxStatementKilobytes, MaxUnreadKilobytes int
	MaxPrepared, MaxPortals                                        int
}

const (
	maxBackends   = 1<<18 - 1
	gigabyteInKiB = 1 << 20
)

// connections lists how clients reach the server, and what each may ask of it.
var connections = []*setting{
	integer("authentication_timeout", "1min", seconds, 1, 600).counts(func(v *Values) *int { return &v.Server.AuthenticationSeconds }).serverWide(atReload),
	integer("max_connections", "1000", plain, 1, maxBackends).counts(func(v *Values) *int { return &v.Server.MaxConnections }).serverWide(atRestart),
	integer("superuser_reserved_connections", "3", plain, 0, maxBackends).counts(func(v *Values) *int { return &v.Server.ReservedForSuperusers }).serverWide(atRestart),

	integer("pgflat.max_message_size", "1GB", kilobytes, 16, gigabyteInKiB).counts(func(v *Values) *int { return &v.Server.MaxMessageKilobytes }).serverWide(atRestart),
	integer("pgflat.max_notify_queue_size", "256MB", kilobytes, 16, gigabyteInKiB).counts(func(v *Values) *int { return &v.Server.MaxUnreadKilobytes }).serverWide(atRestart),
	integer("pgflat.max_portals", "100000", plain, 1, math.MaxInt32).counts(func(v *Values) *int { return &v.Server.MaxPortals }).serverWide(atRestart),
	integer("pgflat.max_prepared_statements", "100000", plain, 1, math.MaxInt32).counts(func(v *Values) *int { return &v.Server.MaxPrepared }).serverWide(atRestart),
	integer("pgflat.max_statement_size", "256MB", kilobytes, 16, gigabyteInKiB).counts(func(v *Values) *int { return &v.Server.MaxStatementKilobytes }).serverWide(atRestart),

	text("listen_addresses", "127.0.0.1").serverWide(atRestart),
	integer("port", "5432", plain, 0, math.MaxUint16).serverWide(atRestart),
	boolean("pgflat.require_ssl", "off").serverWide(atRestart),
	boolean("ssl", "off").serverWide(atReload),
	text("ssl_cert_file", "server.crt").serverWide(atReload),
	text("ssl_key_file", "server.key").serverWide(atReload),
	enum("ssl_min_protocol_version", "TLSv1.2", "TLSv1.2", "TLSv1.3").serverWide(atReload),
	text("unix_socket_directories", "").serverWide(atRestart),
}

// serverTuning lists what is commonly given to PostgreSQL on its command line, and has no bearing here.
var serverTuning = []*setting{
	boolean("autovacuum", "on").serverWide(atReload),
	integer("autovacuum_max_workers", "3", plain, 1, maxBackends).serverWide(atReload),
	integer("autovacuum_naptime", "1min", seconds, 1, math.MaxInt32/1000).serverWide(atReload),
	integer("bgwriter_delay", "200ms", milliseconds, 10, 10000).serverWide(atReload),
	integer("bgwriter_lru_maxpages", "100", plain, 0, math.MaxInt32/2).serverWide(atReload),
	float("checkpoint_completion_target", "0.9", 0, 1).serverWide(atReload),
	integer("checkpoint_timeout", "5min", seconds, 30, 86400).serverWide(atReload),
	text("cluster_name", "").serverWide(atRestart),
	enum("dynamic_shared_memory_type", "posix", "posix", "sysv", "mmap").serverWide(atRestart),
	boolean("full_page_writes", "on").serverWide(atReload),
	enum("huge_pages", "try", "off", "on", "try").serverWide(atRestart),
	enum("io_method", "worker", "sync", "worker", "io_uring").serverWide(atRestart),
	boolean("log_checkpoints", "on").serverWide(atReload),
	text("log_connections", "").serverWide(atReload),
	text("log_destination", "stderr").serverWide(atReload),
	text("log_directory", "log").serverWide(atReload),
	boolean("log_disconnections", "off").serverWide(atReload),
	text("log_filename", "postgresql-%Y-%m-%d_%H%M%S.log").serverWide(atReload),
	text("log_line_prefix", "%m [%p] ").serverWide(atReload),
	boolean("logging_collector", "off").serverWide(atRestart),
	integer("max_files_per_process", "1000", plain, 64, math.MaxInt32).serverWide(atRestart),
	integer("max_locks_per_transaction", "64", plain, 10, math.MaxInt32).serverWide(atRestart),
	integer("max_pred_locks_per_transaction", "64", plain, 10, math.MaxInt32).serverWide(atRestart),
	integer("max_replication_slots", "0", plain, 0, maxBackends).serverWide(atRestart),
	integer("max_wal_senders", "0", plain, 0, maxBackends).serverWide(atRestart),
	integer("max_wal_size", "1GB", megabytes, 2, math.MaxInt32).serverWide(atReload),
	integer("max_worker_processes", "8", plain, 0, maxBackends).serverWide(atRestart),
	integer("min_wal_size", "80MB", megabytes, 2, math.MaxInt32).serverWide(atReload),
	integer("shared_buffers", "128MB", blocks, 16, math.MaxInt32/2).serverWide(atRestart),
	text("shared_preload_libraries", "").serverWide(atRestart),
	integer("wal_buffers", "4MB", blocks, -1, maxBackends).serverWide(atRestart),
	integer("wal_keep_size", "0", megabytes, 0, math.MaxInt32).serverWide(atReload),
	enum("wal_level", "minimal", "minimal", "replica", "logical").serverWide(atRestart),
	integer("wal_writer_delay", "200ms", milliseconds, 1, 10000).serverWide(atReload),
}

// Builtin returns the values of a server that has been given no settings.
func Builtin() *Values { return builtin }

// Configure returns other values for a server's sessions to start from. It alone may change a
// server-wide setting.
func (v *Values) Configure(assignments []Assignment) (*Values, error) {
	s := &Settings{Mark: Mark{v, v}, custom: v.customRows(), configuring: true}
	for _, a := range assignments {
		if err := s.configure(a); err != nil {
			return nil, err
		}
	}
	configured := *s.lasting
	configured.custom = s.custom
	if server := &configured.Server; server.ReservedForSuperusers >= server.MaxConnections {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `"superuser_reserved_connections" (%d) must be less than "max_connections" (%d)`,
			server.ReservedForSuperusers, server.MaxConnections)
	}
	return &configured, nil
}

// Text returns a built-in setting, named in lower case, as SHOW prints it.
func (v *Values) Text(name string) string { return byKey[name].show(v) }

// ParseOption reads the argument of -c on a command line.
func ParseOption(option string) (Assignment, error) {
	name, value, ok := strings.Cut(option, "=")
	if !ok {
		return Assignment{}, pgerr.New(pgerr.SyntaxError, "-c %s requires a value", option)
	}
	return Assignment{strings.ReplaceAll(name, "-", "_"), value}, nil
}
