package recall

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/tests/testdb"
)

var postgresURL = flag.String("postgres", "", "the URL of a PostgreSQL server with pgvector; without it, the tests of indexes are skipped")

const rowCount, dim, k = 600, 12, 10

// A fixture is the table "My Docs" (n, "V") without a key. Its components are small integers, so that
// distances tie and every type holds them. Row 0 is all zeros, and there is a NULL.
type fixture struct {
	*testing.T
	conn             *pgx.Conn
	vectors, queries [][]float64
}

func newFixture(t *testing.T, definition string) fixture {
	if *postgresURL == "" {
		t.Skip("needs -postgres URL")
	}
	conn, err := pgx.Connect(t.Context(), testdb.On(t, *postgresURL))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close(context.Background())) })
	f, r := fixture{T: t, conn: conn}, rand.New(rand.NewPCG(1, 2))
	rows := []string{"(-1, NULL)"}
	for n := range rowCount + 20 {
		v := make([]float64, dim)
		for j := 0; j < dim && n > 0; j++ {
			v[j] = float64(r.IntN(5) - 2)
		}
		if n >= rowCount {
			f.queries = append(f.queries, v)
			continue
		}
		f.vectors, rows = append(f.vectors, v), append(rows, fmt.Sprintf("(%d, '%s')", n, literal(v)))
	}
	f.exec(`CREATE EXTENSION vector; CREATE TABLE "My Docs" ` + definition + `; INSERT INTO "My Docs" VALUES ` + strings.Join(rows, ",") + "; ANALYZE")
	return f
}

const plainTable = `(n int, "V" vector(12))`

func literal(v []float64) string { return strings.ReplaceAll(fmt.Sprint(v), " ", ",") }

func (f fixture) exec(sql string) {
	_, err := f.conn.Exec(f.Context(), sql)
	require.NoError(f, err)
}

func (f fixture) measure(o Options) (*Report, error) {
	o.Table, o.Column, o.K, o.Sample, o.Progress = `"My Docs"`, "V", k, rowCount, func(float64) {}
	return Measure(f.Context(), f.conn, o)
}

func (f fixture) queryFile() *datafile.File {
	path, content := filepath.Join(f.TempDir(), "queries.jsonl"), ""
	for _, q := range f.queries {
		content += literal(q) + "\n"
	}
	require.NoError(f, os.WriteFile(path, []byte(content), 0o600))
	file, err := datafile.Open(path, datafile.Options{})
	require.NoError(f, err)
	f.Cleanup(func() { require.NoError(f, file.Close()) })
	return file
}

func sum(a, b []float64, term func(x, y float64) float64) (total float64) {
	for i := range a {
		total += term(a[i], b[i])
	}
	return total
}

func negativeDot(a, b []float64) float64 {
	return sum(a, b, func(x, y float64) float64 { return -x * y })
}

func cosine(a, b []float64) float64 {
	return 1 + negativeDot(a, b)/math.Sqrt(negativeDot(a, a)*negativeDot(b, b))
}

func euclid(a, b []float64) float64 {
	return sum(a, b, func(x, y float64) float64 { return (x - y) * (x - y) })
}

func hamming(a, b []float64) float64 {
	return sum(a, b, func(x, y float64) float64 { return math.Abs(min(max(x, 0), 1) - min(max(y, 0), 1)) })
}

// A search is an index, with what a brute force needs to know of it.
type search struct {
	index, order, setting string
	distance              func(a, b []float64) float64
	every                 int // the rows whose n is a multiple of this are searched
	where                 string
	sampled               bool
}

// bruteForce runs the search on the server and judges it without pgflat.
func (f fixture) bruteForce(s search) (recall float64, short int) {
	f.exec("SET enable_seqscan = off; SET " + s.setting)
	defer f.exec("RESET ALL")
	queries, limit, found, wanted := f.queries, k, 0, 0
	if s.sampled {
		queries, limit = f.vectors, k+1
	}
	for i, q := range queries {
		var distances []float64
		for n := 0; n < rowCount; n += s.every {
			if d := s.distance(q, f.vectors[n]); !math.IsNaN(d) && (!s.sampled || n != i) {
				distances = append(distances, d)
			}
		}
		if len(distances) == 0 || s.sampled && i%s.every != 0 {
			continue
		}
		slices.Sort(distances)
		distances = distances[:min(k, len(distances))]
		rows, _ := f.conn.Query(f.Context(), fmt.Sprintf(`SELECT n FROM "My Docs" WHERE n %% %d = 0 ORDER BY %s LIMIT %d`, s.every, s.order, limit), literal(q))
		answer, err := pgx.CollectRows(rows, pgx.RowTo[int])
		require.NoError(f, err)
		if wanted += len(distances); len(answer) < len(distances) {
			short++
		}
		answer = slices.DeleteFunc(answer, func(n int) bool { return s.sampled && n == i })
		for _, n := range answer[:min(k, len(answer))] {
			if s.distance(q, f.vectors[n]) <= slices.Max(distances)+1e-9 {
				found++
			}
		}
	}
	return float64(found) / float64(wanted), short
}

func TestRecallAgreesWithBruteForce(t *testing.T) {
	const weak = " WITH (m = 2, ef_construction = 4)"
	f := newFixture(t, plainTable)
	for _, s := range []search{
		{`hnsw ("V" vector_cosine_ops)` + weak, `"V" <=> $1`, "hnsw.ef_search = 12", cosine, 1, "", true},
		{`hnsw ("V" vector_l2_ops)`, `"V" <-> $1`, "hnsw.ef_search = 30", euclid, 3, "n % 3 = 0 -- a third", true},
		{`hnsw ("V" vector_l2_ops)`, `"V" <-> $1`, "hnsw.ef_search = 200", euclid, 100, "n % 100 = 0", false},
		{`ivfflat ("V" vector_ip_ops) WITH (lists = 20)`, `"V" <#> $1`, "ivfflat.probes = 2", negativeDot, 1, "", false},
		{`hnsw (("V"::halfvec(12)) halfvec_cosine_ops)` + weak + " WHERE n % 2 = 0", `"V"::halfvec(12) <=> $1`, "hnsw.ef_search = 8", cosine, 2, "", false},
		{`hnsw (("V"::sparsevec(12)) sparsevec_l2_ops)` + weak, `"V"::sparsevec(12) <-> $1::vector::sparsevec`, "hnsw.ef_search = 12", euclid, 1, "", false},
		{`hnsw ((binary_quantize("V")::bit(12)) bit_hamming_ops)` + weak, `binary_quantize("V")::bit(12) <~> binary_quantize($1::vector)`,
			"hnsw.ef_search = 12", hamming, 1, "", false},
	} {
		f.exec(`DROP INDEX IF EXISTS i; CREATE INDEX i ON "My Docs" USING ` + s.index)
		o := Options{Where: s.where, Values: make([]int, 1)}
		_, err := fmt.Sscan(strings.Fields(s.setting)[2], &o.Values[0])
		require.NoError(t, err)
		if !s.sampled {
			o.Queries = f.queryFile()
		}
		report, err := f.measure(o)
		require.NoError(t, err, s.index)
		recall, short := f.bruteForce(s)
		require.Less(t, recall, 1.0, s.index)
		require.InDelta(t, recall, report.Results[0].Recall, 1e-12, s.index)
		require.Equal(t, short, report.Results[0].Short, s.index)
	}
}

func TestAnIndexThatReadsEverythingMissesNothing(t *testing.T) {
	f := newFixture(t, `(n int, "V" halfvec(12)) PARTITION BY HASH (n);
		CREATE TABLE even PARTITION OF "My Docs" FOR VALUES WITH (MODULUS 2, REMAINDER 0);
		CREATE TABLE odd PARTITION OF "My Docs" FOR VALUES WITH (MODULUS 2, REMAINDER 1)`)
	// An index of halves rounds each row after normalising it, and so misses some even when it reads them all.
	f.exec(`CREATE INDEX ON "My Docs" USING ivfflat (("V"::vector(12)) vector_cosine_ops) WITH (lists = 3); SET ivfflat.probes = 3`)
	report, err := f.measure(Options{})
	require.NoError(t, err)
	require.EqualValues(t, []int64{rowCount - 1, 2}, []int64{report.Rows, report.UnindexedRows})
	require.Len(t, report.Results, 3)
	require.NoError(t, report.Require(1, false))
	require.ErrorContains(t, report.Require(1, true), "at ivfflat.probes = 1")
}

func TestWhatCannotBeMeasuredIsSaid(t *testing.T) {
	f := newFixture(t, plainTable)
	refuses := func(o Options, want string) {
		_, err := f.measure(o)
		require.ErrorContains(t, err, want)
	}
	f.exec(`ALTER TABLE "My Docs" ADD other vector(2); CREATE INDEX ON "My Docs" USING hnsw ((other::halfvec(2)) halfvec_l2_ops) WHERE "V" IS NULL`)
	refuses(Options{}, "has no valid hnsw or ivfflat index")
	f.exec(`CREATE INDEX a ON "My Docs" USING ivfflat ("V") WITH (lists = 2); CREATE SEQUENCE s;
		CREATE INDEX b ON "My Docs" USING ivfflat ("V") WITH (lists = 50)`)
	refuses(Options{}, "choose one of the indexes with --index")
	refuses(Options{Index: "a", Values: []int{1}}, "the planner does not use a")
	refuses(Options{Index: "b", Where: "false"}, "no row of")
	refuses(Options{Index: "b", Where: "nextval('s') > 0"}, "read-only transaction")
	refuses(Options{Index: "b", Where: "true); COMMIT; SELECT (1"}, "multiple commands")

	f.exec("DROP INDEX a; SET random_page_cost = 1000")
	report, err := f.measure(Options{Queries: f.queryFile(), Values: []int{5}})
	require.NoError(t, err)
	require.False(t, report.Results[0].PlannerUsesIndex)
}

func TestFormats(t *testing.T) {
	report := &Report{
		Table: "docs", Column: "v", Where: "a < '</text>'", Index: "i", Parameter: "hnsw.ef_search", K: 10, Exact: Latency{2, 3},
		Results: []Result{{Value: 40, Current: true, Recall: 0.99999, WorstRecall: 0.7, Short: 4, Latency: Latency{0.5, 1}}},
	}
	require.Regexp(t, `40 +99\.9% +70\.0% +4 +0\.50 +1\.00 +current +forced\n +pgflat, exact +100\.0% +100\.0% +0 +2\.00 +3\.00`, string(Formats["table"](report)))

	var decoded Report
	require.NoError(t, json.Unmarshal(Formats["json"](report), &decoded))
	require.Equal(t, *report, decoded)

	var svg struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal(Formats["svg"](report), &svg))
	require.Contains(t, svg.Texts[0], report.Where)
}
