package copyformat

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
)

var optionLists = []string{
	"FORMAT text", "FORMAT csv", "FORMAT binary", "DELIMITER ',', NULL 'n', HEADER",
	`FORMAT csv, QUOTE '''', ESCAPE '\', NULL 'n', HEADER`, `FORMAT csv, ESCAPE ','`,
}

// table is rows of two values, with nil for NULL.
type table [][2]*string

func formatOf(t require.TestingT, options string, of *types.Type) *Format {
	statements, err := parse.SQL("COPY t FROM STDIN (" + options + ")")
	require.NoError(t, err)
	f, err := NewFormat(statements[0].Node.GetCopyStmt(), []types.Field{
		{Name: "a", Type: of, Typmod: types.NoTypmod}, {Name: "b", Type: of, Typmod: types.NoTypmod},
	})
	require.NoError(t, err)
	return f
}

func write(t require.TestingT, f *Format, rows table) []byte {
	var data []byte
	w := f.NewWriter(&types.Context{}, func(row []byte) error { data = append(data, row...); return nil })
	require.NoError(t, w.Start())
	for _, row := range rows {
		batch := &types.Batch{Rows: types.FirstRows(1), Columns: []*types.Column{types.Text.Null(), types.Text.Null()}}
		for i, value := range row {
			if value != nil {
				batch.Columns[i] = types.Text.Column(*value)
			}
		}
		require.NoError(t, w.Write(batch))
	}
	require.NoError(t, w.Finish())
	return data
}

// read starts with chunks of the given size, so that their edges fall anywhere.
func read(f *Format, source io.Reader, firstChunk int) (rows table, err error) {
	r := f.NewReader(source, "t", &types.Context{}, nil)
	for r.size = firstChunk; ; {
		batch, err := r.Next()
		if batch == nil {
			return rows, err
		}
		for _, i := range batch.Rows {
			var row [2]*string
			for k, column := range batch.Columns {
				if !column.IsNull(int(i)) {
					row[k] = new(string(column.FormatText(nil, nil, int(i))))
				}
			}
			rows = append(rows, row)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	value := rapid.Ptr(rapid.StringOf(rapid.RuneFrom([]rune("\\.Nn,\"'\t\r\n\bxé 1"))), true)
	rapid.Check(t, func(t *rapid.T) {
		var rows table
		for range rapid.IntRange(0, 12).Draw(t, "rows") {
			rows = append(rows, [2]*string{value.Draw(t, "a"), value.Draw(t, "b")})
		}
		for _, options := range optionLists {
			f := formatOf(t, options, types.Text.Type)
			if !f.csv && f.null == "n" { // text has no way to write the word for NULL
				f.null = `\N`
			}
			got, err := read(f, iotest.OneByteReader(bytes.NewReader(write(t, f, rows))), rapid.IntRange(1, 40).Draw(t, "chunk"))
			require.NoError(t, err, options)
			require.Equal(t, rows, got, options)
		}
	})
}

func TestRowsAndErrorsKeepTheirOrder(t *testing.T) {
	const good = 150_000
	var data strings.Builder
	for i := range good {
		data.WriteString(strconv.Itoa(i) + ",0\r\n")
	}
	data.WriteString("1,first\r\n" + strings.Repeat("second,1\r\n", good))
	rows, err := read(formatOf(t, "FORMAT csv", types.Int4.Type), strings.NewReader(data.String()), firstChunkBytes)
	require.Equal(t, `COPY t, line 150001, column b: "first"`, pgerr.From(err).Where)
	require.Len(t, rows, good)
	for i, row := range rows {
		if *row[0] != strconv.Itoa(i) {
			t.Fatalf("row %d is %s", i, *row[0])
		}
	}
}

func FuzzChunkEdgesMakeNoDifference(f *testing.F) {
	header := signature + "\x00\x00\x00\x00\x00\x00\x00\x01x"
	for _, seed := range []string{
		"a\tb\r\nc\\\r\td\r\n\\.\r\nrest", "a\tb\rc\td\r\\.\n", "a\t\\x4\\777\\", "a,\"b\r\n\"\"\"\n\"c", "'a\\'','\\\\'\n'a\\'','\\\\'\n",
		header + "\x00\x02\x00\x00\x00\x01a\xff\xff\xff\xff\xff\xff", header + "\x00\x02\x7f\xff\xff\xffa", header + "\xff\xffx",
	} {
		for chunk := range uint8(8) {
			f.Add([]byte(seed), chunk)
		}
	}
	var formats []*Format
	for _, options := range optionLists {
		formats = append(formats, formatOf(f, options, types.Text.Type))
	}
	f.Fuzz(func(t *testing.T, data []byte, chunk uint8) {
		for _, format := range formats {
			want, wantErr := read(format, bytes.NewReader(data), len(data)+1)
			got, err := read(format, bytes.NewReader(data), int(chunk)+1)
			require.Equal(t, want, got)
			require.Equal(t, wantErr, err)
			require.True(t, err == nil || pgerr.From(err).Code != pgerr.InternalError, err)
		}
	})
}
