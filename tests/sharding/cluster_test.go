// Package sharding_test runs the scripts in examples/sharding with PostgreSQL as the coordinator of
// two pgflat servers. It is skipped without a URL; .ci/postgres provides one.
//
//	go test ./tests/sharding -postgres "$PG"
package sharding_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/examples/sharding"
	"github.com/pgflat/pgflat/tests/testdb"
)

var postgresURL = flag.String("postgres", "", "the URL of a PostgreSQL server on this host, to coordinate the shards")

const rowCount, dim, categories = 3000, 8, 10

// A cluster has the same rows in its shards as in a single PostgreSQL table, and in vectors.
type cluster struct {
	*testing.T
	coordinator, single *pgx.Conn
	shards              []*shard
	vectors             [][]float32 // by id
}

// A shard is a pgflat server behind a relay, with which a test can watch or cut its connections.
type shard struct {
	*pgx.Conn
	listener net.Listener
	// request, if set, sees what is sent to the shard before the shard does. It may return an error
	// to end the connection.
	request atomic.Pointer[func(sent []byte) error]
}

func newCluster(t *testing.T) *cluster {
	if *postgresURL == "" {
		t.Skip("needs -postgres URL")
	}
	t.Parallel()
	c := &cluster{T: t, shards: []*shard{newShard(t), newShard(t)}}
	c.coordinator, c.single = connect(t, testdb.On(t, *postgresURL)), connect(t, testdb.On(t, *postgresURL))
	require.NoError(t, sharding.SetUp(t.Context(), dim, c.coordinator, c.shards[0].Conn, c.shards[1].Conn))
	c.exec(c.single, "CREATE EXTENSION vector; CREATE TABLE items (id bigint PRIMARY KEY, category integer, title text, embedding vector(8))")
	var rows strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for id := range rowCount {
		c.vectors = append(c.vectors, draw(random))
		fmt.Fprintf(&rows, "%d\t%d\t%c%d\t%s\n", id, id%categories, []rune("aZé")[id%3], id, literal(c.vectors[id]))
	}
	for _, conn := range []*pgx.Conn{c.coordinator, c.single} {
		_, err := conn.PgConn().CopyFrom(t.Context(), strings.NewReader(rows.String()), "COPY items FROM STDIN")
		require.NoError(t, err)
	}
	return c
}

func connect(t *testing.T, address string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func newShard(t *testing.T) *shard {
	address, err := url.Parse(testdb.On(t, ""))
	require.NoError(t, err)
	s := &shard{}
	s.listener, err = net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.listener.Close() })
	go func(server string) {
		for client, err := s.listener.Accept(); err == nil; client, err = s.listener.Accept() {
			go s.relay(client, server)
		}
	}(address.Host)
	address.Host = s.listener.Addr().String()
	s.Conn = connect(t, address.String())
	return s
}

func (s *shard) relay(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	_, _ = io.Copy(server, io.TeeReader(client, s))
}

// Write passes a request to the test.
func (s *shard) Write(sent []byte) (int, error) {
	if see := s.request.Load(); see != nil {
		return len(sent), (*see)(sent)
	}
	return len(sent), nil
}

// before calls f for each request to the shard that has some text in it.
func (s *shard) before(text string, f func() error) {
	s.request.Store(new(func(sent []byte) error {
		if bytes.Contains(sent, []byte(text)) {
			return f()
		}
		return nil
	}))
}

// answer returns the rows and tags of some statements, as text.
func (c *cluster) answer(conn *pgx.Conn, sql string) (lines []string, err error) {
	results, err := conn.PgConn().Exec(c.Context(), sql).ReadAll()
	for _, result := range results {
		for _, row := range result.Rows {
			lines = append(lines, string(bytes.Join(row, []byte("|"))))
		}
		lines = append(lines, result.CommandTag.String())
	}
	return lines, err
}

func (c *cluster) exec(conn *pgx.Conn, sql string) string {
	c.Helper()
	lines, err := c.answer(conn, sql)
	require.NoError(c, err, sql)
	return strings.Join(lines, "\n")
}

// agree runs each of some statements on the coordinator and on the single table.
func (c *cluster) agree(statements ...string) {
	c.Helper()
	for _, sql := range statements {
		require.Equal(c, c.exec(c.single, sql), c.exec(c.coordinator, sql), sql)
	}
}

func (c *cluster) plan(sql string) string {
	c.Helper()
	return c.exec(c.coordinator, "EXPLAIN (VERBOSE, COSTS OFF) "+sql)
}

func (c *cluster) alterServers(options string) {
	c.Helper()
	c.exec(c.coordinator, fmt.Sprintf("ALTER SERVER shard_0 OPTIONS (%s); ALTER SERVER shard_1 OPTIONS (%[1]s)", options))
}

func draw(random *rand.Rand) []float32 {
	v := make([]float32, dim)
	for i := range v {
		v[i] = float32(random.NormFloat64())
	}
	return v
}

func literal(v []float32) string { return strings.ReplaceAll(fmt.Sprint(v), " ", ",") }

func cosineDistance(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return 1 - ab/math.Sqrt(aa*bb)
}
