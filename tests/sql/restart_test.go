package sql_test

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/storage/disk/simulated"
	"github.com/pgflat/pgflat/wire"
)

var (
	// These leave something in the session that a new one would lack.
	bindsSession = regexp.MustCompile(`(?i)\b(temp|temporary|pg_temp|prepare|with hold|listen|currval|lastval|set_config|setseed|pg_\w*advisory\w*|pg_backend_pid)\b|^alter database`)
	setsSetting  = regexp.MustCompile(`(?im)^(set|reset|discard)\b`)
	onlyReads    = regexp.MustCompile(`(?i)^(select|values|explain|show)\b`)
	// A crash makes a sequence skip values.
	usesSequence = regexp.MustCompile(`(?i)sequence|serial|identity`)
)

// TestGoldenAcrossRestarts runs the golden files on a server that, after each change, is stopped or
// loses power. Restarts cease once a file has put something into its session.
func TestGoldenAcrossRestarts(t *testing.T) {
	eachGolden(t, func(t *testing.T, path, text string) {
		if *recordURL != "" || *serverURL != "" || !strings.Contains(text, "CREATE ") {
			t.Skip("stores nothing on a server of this test's")
		}
		checkAcrossRestarts(t, path, parseFile(text), !usesSequence.MatchString(text))
	})
}

func checkAcrossRestarts(t *testing.T, path string, cases []*testCase, mayCrash bool) {
	random, folder := rand.New(rand.NewPCG(1, 2)), simulated.New()
	c, stop := serveFrom(t, folder)
	defer func() { stop() }()
	var settings []*testCase
	bound := false
	for i, tc := range cases {
		check(t, path, c, cases[i:i+1])
		idle := c.conn.TxStatus() == 'I'
		if setsSetting.MatchString(tc.sql) {
			settings, bound = append(settings, tc), bound || !idle || strings.Contains(tc.sql, ";")
		}
		if bound = bound || bindsSession.MatchString(tc.sql); bound || !idle || tc.sql == "" || onlyReads.MatchString(tc.sql) {
			continue
		}
		if mayCrash && random.IntN(4) > 0 {
			folder = folder.AfterPowerCut(random)
		}
		stop()
		c, stop = serveFrom(t, folder)
		for _, setting := range settings {
			c.run(setting)
		}
	}
}

func serveFrom(t *testing.T, folder *simulated.Disk) (c *client, stop func()) {
	logger := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	engine, err := exec.OpenEngine(folder, logger, "postgres", exec.DefaultDatabase)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	closed := make(chan error, 1)
	go func() {
		(&wire.Server{Engine: engine, Trust: true, Logger: logger}).Serve(ctx, listener)
		closed <- engine.Close()
		close(closed)
	}()
	config, err := pgconn.ParseConfig("postgres://postgres@" + listener.Addr().String() + "/postgres?sslmode=disable")
	require.NoError(t, err)
	c = connect(t, config)
	return c, func() {
		_ = c.conn.Close(ctx)
		cancel()
		require.NoError(t, <-closed)
	}
}
