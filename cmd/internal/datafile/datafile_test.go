package datafile

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

// read returns a line for each row: its number, then NAME=VALUE for each field.
func read(t testing.TB, name, content string, o Options) (rows []string, err error) {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	f, err := Open(path, o)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	err = f.Each(func(row Row) error {
		text := fmt.Sprint(row.Number)
		for _, field := range row.Fields {
			if field.Kind == Null {
				field.Data = "NULL"
			}
			text += " " + field.Name + "=" + field.Unpacked().Data
		}
		rows = append(rows, text)
		return nil
	})
	return rows, err
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const clean = "a,b\n1,\"é, x\"\n2,\n"
	utf16, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, c := range map[string]struct {
		content string
		lines   [2]int
		Options
	}{
		"clean.csv":       {content: clean, lines: [2]int{2, 3}},
		"packed.csv.gz":   {content: gzipped(clean), lines: [2]int{2, 3}},
		"packed.csv.zst":  {content: string(zstd.EncodeTo(nil, []byte(clean))), lines: [2]int{2, 3}},
		"utf16.csv":       {content: utf16, lines: [2]int{2, 3}},
		"excel.csv":       {content: "\ufeffsep=;\r\na;b\r\n1;é, x\r\n2;", lines: [2]int{3, 4}},
		"mac.tsv":         {content: "a\tb\r1\té, x\r\r2\t\r", lines: [2]int{2, 4}},
		"padded.csv":      {content: "a, b\n1, \"é, x\"\n2, \n", lines: [2]int{2, 3}},
		"titled.csv":      {content: "Fruit, by weight;\n# a; b; c\n;\na;b\n1;é, x\n2;\n", lines: [2]int{5, 6}},
		"legacy.csv":      {"a,b\n1,\"\xe9, x\"\n2,NA\n", [2]int{2, 3}, Options{Encoding: "latin1", Null: "NA"}},
		"headless.csv":    {"1:é, x\n2:\n", [2]int{1, 2}, Options{Names: []string{"a", "b"}, Delimiter: ":"}},
		"two_headers.csv": {"x,y\n" + clean, [2]int{3, 4}, Options{HeaderLine: 2}},
	} {
		rows, err := read(t, name, c.content, c.Options)
		require.NoError(t, err, name)
		require.Equal(t, []string{fmt.Sprint(c.lines[0], " a=1 b=é, x"), fmt.Sprint(c.lines[1], " a=2 b=NULL")}, rows, name)
	}
}

func TestStandardInputCanBeReadTwiceAndLeavesNothing(t *testing.T) {
	folder, stdin := t.TempDir(), os.Stdin
	t.Setenv("TMPDIR", folder)
	t.Cleanup(func() { os.Stdin = stdin })
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	_, err = w.WriteString(npyHead + "\x00\x3c\x00\x40")
	require.NoError(t, errors.Join(err, w.Close()))
	os.Stdin = r
	f, err := Open("-", Options{Format: "npy"})
	require.NoError(t, err)
	var got string
	for range 2 {
		require.NoError(t, f.Each(func(row Row) error { got += row.Fields[0].Unpacked().Data; return nil }))
	}
	require.Equal(t, "[1][2][1][2]", got)
	require.NoError(t, f.Close())
	require.NoError(t, os.Remove(folder))
}

const npyHead = "\x93NUMPY\x01\x00\x3c\x00{'descr': '<f2', 'fortran_order': False, 'shape': (2, 1), }\n"

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.csv", "", "empty"},
		{"a.xlsx", "x", `unknown format "xlsx"`},
		{"a.csv", "1,2\n3,4\n", "line 1: this looks like data"},
		{"a.csv", "a,a\n", `line 1: two columns are named "a"`},
		{"a.csv", "a,b\n1,\"x\ny\"\n2\n", `line 4, column "b": the row ends after 1 of 2 cells`},
		{"a.csv", "id,v\n1,[1,2]\n2,[3,4]\n", `line 2, column "v": 3 cells where the header has 2`},
		{"a.csv", "v\n[0.5,2]\n[3,4]\n", `line 2, column "v": 2 cells`},
		{"a.csv", "a,b\n1,2\n3,\"x\n4,5\n", `line 3, column "b": a quote is opened`},
		{"a.csv", "a,b\n\"x\"y,2\n", `line 2, column "a": text follows`},
		{"a.csv", "a,b\n1,2\n\ufeffa,b\n", "line 3: the header is repeated"},
		{"a.csv", "a,b\n1,\xe9\n", `line 2, column "b": the text is not UTF-8`},
		{"a.csv", "a\x00,\x00b\x00\n\x00", "--encoding utf-16le"},
		{"a.csv.gz", gzipped("a,b\n1,2\n")[:25], "unexpected EOF"},
		{"a.csv.zst", string(zstd.EncodeTo(nil, []byte("a,b\n1,2\n")))[:14], "unexpected EOF"},
		{"a.jsonl", "{}\r\n\r\n{\"a\": 1, \"b\": [NaN]}", `line 3, column "b": invalid JSON`},
		{"a.json", `{"id":{"0":7,"1":8}}`, `orient="records"`},
		{"a.txt", "1.5e+00 -2.0e-01\n", "line 1: this looks like data"},
		{"a.json", `[{"a": 1}]`, "line 1: not an object"},
		{"a.fvecs", "\x01\x00\x00\x00abcd\x02\x00\x00\x00abcdabcd", "row 2: 2 dimensions, where the first row has 1"},
		{"a.fvecs", "\x01\x00\x00\x00abcd\x01\x00\x00\x00ab", "row 2: the file is cut short"},
		{"a.npy", npyHead + "ab", "promises 2 × 1 numbers, but 2 bytes follow"},
		{"a.parquet", "PAR1 and no more", "not a whole Parquet file"},
	} {
		_, err := read(t, c.name, c.content, Options{})
		require.ErrorContains(t, err, c.want, "%q", c.content)
	}
}

func TestRowsAndLinesSurviveTheEndsOfBatches(t *testing.T) {
	for _, c := range []struct{ name, head, row, want string }{
		{"a.csv", "a,b\r\n", "\"\"\"\r\n\",%0*d\r\n", " a=\"\r\n b=%0*d"},
		{"a.jsonl", "\r\n", "{\"a\":\"%0*d\"}\r\n\r\n", " a=%0*d"},
	} {
		// The first row's width moves the batch's end over every byte of the second.
		for width := batchBytes - 30; width < batchBytes; width++ {
			rows, err := read(t, c.name, c.head+fmt.Sprintf(c.row+c.row+c.row, width, 0, 1, 1, 1, 2), Options{})
			require.NoError(t, err)
			require.Len(t, rows, 3)
			require.Equal(t, []string{"4" + fmt.Sprintf(c.want, 1, 1), "6" + fmt.Sprintf(c.want, 1, 2)}, rows[1:])
		}
	}
}

func TestTotalsAreFoundAboveBatchesOfBlankRows(t *testing.T) {
	blank := strings.Repeat(","+strings.Repeat(" ", 1000)+"\n", 2*batchBytes/1000)
	_, err := read(t, "a.csv", "a,b\nx,1\nTotal,1\n"+blank, Options{})
	require.ErrorContains(t, err, `line 3, column "a": "Total" looks like a row of totals`)
	_, err = read(t, "a.csv", "a,b\nx,1\nTotal,1\n"+blank+"y,2\n", Options{})
	require.NoError(t, err)
}

func TestScannerReadsWhatEncodingCSVWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringOf(rapid.RuneFrom([]rune("a ,\"\r\né")))
		records := rapid.SliceOf(rapid.SliceOfN(cell, 2, 4)).Draw(t, "records")
		var written strings.Builder
		require.NoError(t, csv.NewWriter(&written).WriteAll(records))
		text := written.String()
		for _, record := range records {
			cells, length, err := dialect{delimiter: ','}.scanRecord(nil, text, true)
			require.NoError(t, err)
			require.Len(t, cells, len(record))
			for i, want := range record {
				require.Equal(t, want, cells[i].Data)
			}
			text = text[length:]
		}
		require.Empty(t, text)
	})
}

func TestWholeRecordsEndWhereTheScannerEndsThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := dialect{delimiter: rapid.SampledFrom([]byte(", ")).Draw(t, "delimiter")}
		text := rapid.StringOf(rapid.RuneFrom([]rune("a ,\"\r\n"))).Draw(t, "text")
		known := strings.TrimSuffix(text, "\r")
		want := 0
		for {
			// A further cell shows the scanner which records have ended, and ends none.
			_, length, err := d.scanRecord(nil, known[want:]+string(d.delimiter)+"aa", false)
			if err != nil {
				want = len(known)
			}
			if want += length; length == 0 {
				break
			}
		}
		require.Equal(t, want, d.wholeRecords(text))
	})
}

// FuzzFormats requires that no file crashes a reader.
func FuzzFormats(f *testing.F) {
	seeds, err := filepath.Glob("../load/testdata/*.[np][pa]*")
	require.NoError(f, err)
	for _, path := range seeds {
		content, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(filepath.Ext(path)[1:], string(content))
	}
	f.Add("csv", "title\n\n,a;b\n1,\"x\"\"\"\r\n")
	f.Add("jsonl", "{\"a\": [1, {\"b\": null}]}\n[1]")
	f.Add("fvecs", "\x01\x00\x00\x00abcd")
	f.Fuzz(func(t *testing.T, format, content string) {
		if _, err := read(t, "file", content, Options{Format: format}); err != nil {
			require.NotEmpty(t, err.Error())
		}
	})
}

// FuzzJSONLine requires that lifting lists out of a line changes no member.
func FuzzJSONLine(f *testing.F) {
	list := "[" + strings.Repeat("1.5, ", 50) + "2]"
	f.Add(`{"a": "\"` + list + `", "b": ` + list + `, "c": [` + list + `], "d": {"e": ` + list + `}, "f": [], "g":` + list + `}`)
	for _, end := range []string{`"]"]`, `[3]]`, `"\\"], "b": "]"`, `{"b": [3]}]`} {
		f.Add(`{"a": [` + strings.Repeat("1.5, ", 50) + end + `}`)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if line = strings.TrimSpace(line); line == "" || strings.ContainsAny(line, "\r\n") || (Options{}).checkText(line) != nil {
			return
		}
		var want map[string]json.RawMessage
		fields, err := appendJSONFields(nil, line)
		if json.Unmarshal([]byte(line), &want) != nil || want == nil || strings.Contains(line, `\u`) {
			return
		}
		require.NoError(t, err)
		got := map[string]string{}
		for _, field := range fields {
			got[field.Name] = field.Data
		}
		require.Len(t, got, len(want))
		for key, member := range want {
			text := string(member)
			if member[0] == '"' {
				require.NoError(t, json.Unmarshal(member, &text))
			}
			require.Equal(t, text, got[key])
		}
	})
}
