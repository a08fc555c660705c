package load

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
)

func TestDecimalCommasNeedNoOptionWhereTheyAreCertain(t *testing.T) {
	d := newDatabase(t)
	many := strings.Repeat("1.000;2\n", sampleRows)
	for _, table := range []string{"", "CREATE TABLE t (a numeric, b numeric)"} {
		for content, want := range map[string]string{
			"a;b\n1,5;1.234\n":          "1.5 1234",
			"a\tb\n1,234\t0,125\n":      "1.234 0.125",
			"a;b\n" + many + "3;-0,5\n": "1000003 1999.5",
			"a;b\n1,234;2\n":            "",
			"a;b\n1,5;2.5\n":            "",
			"a;b\n1,5;1,234.5\n":        "",
			"a,b\n\"1,5\",2\n":          "",
		} {
			d.exec("DROP TABLE IF EXISTS t; " + table)
			result, err := d.load(content, Options{})
			if want == "" {
				require.ErrorContains(t, err, "--decimal-comma", content)
				continue
			}
			require.NoError(t, err, want)
			require.Equal(t, want, d.answer("SELECT sum(a) || ' ' || sum(b) FROM t"))
			require.Contains(t, result.Notes[0], "decimal commas")
		}
	}
}

func TestDateOrderNeedsNoOptionWhereItIsCertain(t *testing.T) {
	d := newDatabase(t)
	for content, want := range map[string]string{
		"a;b;c\n01.02.2024;13.02.2024;1,5\n": "(2024-02-01,2024-02-13,1.5)",
		"a,b\n1/2/2024,2/13/2024 10:00\n":    `(2024-01-02,"2024-02-13 10:00:00")`,
		"a,b\n1/2/2024,12/12/2024\n":         "",
		"a,b\n13/2/2024,2/13/2024\n":         "",
	} {
		d.exec("DROP TABLE IF EXISTS t")
		if _, err := d.load(content, Options{}); want == "" {
			require.ErrorContains(t, err, "--date-order", content)
		} else {
			require.NoError(t, err, content)
			require.Equal(t, want, d.rows())
		}
	}
}

func TestTotalsAndUnitsAreNotTakenForData(t *testing.T) {
	d := newDatabase(t)
	const head, rows = "id,name,kg\n", "1,a,2\n2,b,3\n"
	for _, c := range []struct {
		content, want string
		line          int64
	}{
		{head + rows + ",Grand Total:,5\n,,\n", `line 4, column "name": "Grand Total:" looks like a row of totals`, 4},
		{head + rows + "Yhteensä,,5\n", `line 4, column "id": "Yhteensä" looks like a row of totals`, 4},
		{head + ",,(kg)\n" + rows, `line 2, column "kg": "(kg)" looks like a row of units`, 2},
		{head + "-,,[kg]\n" + rows, "a row of units", 2},
		{head + "Number,Fruit,Weight\n" + rows, "or a second header", 2},
	} {
		d.exec("DROP TABLE IF EXISTS t")
		d.file = datafile.Options{}
		_, err := d.load(c.content, Options{})
		require.ErrorContains(t, err, c.want)

		d.file = datafile.Options{SkipLines: []int64{c.line}}
		_, err = d.load(c.content, Options{})
		require.NoError(t, err)
		require.Equal(t, "id bigint, name text, kg bigint (1,a,2) (2,b,3)", d.columns()+" "+d.rows())

		d.exec("DROP TABLE t")
		d.file = datafile.Options{KeepLines: []int64{c.line}}
		result, err := d.load(c.content, Options{})
		require.NoError(t, err)
		require.EqualValues(t, 3, result.Rows)
	}
	for _, data := range []string{
		"0,z,n/a\n" + rows, rows + "3,c,n/a\n", rows + "3,Total,4\n", strings.Repeat("1,a,2\n", sampleRows-1) + "x,a,2\n" + rows,
	} {
		d.exec("DROP TABLE t")
		d.file = datafile.Options{}
		_, err := d.load(head+data, Options{})
		require.NoError(t, err)
	}
}

func TestParquetStringsThatAreEmbeddings(t *testing.T) {
	type item struct{ Embedding, EmbeddingModel, Tags string }
	d, path := newDatabase(t), filepath.Join(t.TempDir(), "items.parquet")
	require.NoError(t, parquet.WriteFile(path, []item{{"[0.5, 1]", "2024-01-01", "[1, 2]"}, {"[ 2.  -1. ]", "b", "[3, 4]"}}))
	_, err := d.loadFile(path, Options{})
	require.NoError(t, err)
	require.Equal(t, "embedding vector(2), embeddingmodel text, tags text", d.columns())
	require.Equal(t, "[0.5,1][2,-1]", d.answer("SELECT string_agg(embedding::text, '') FROM t"))
}
