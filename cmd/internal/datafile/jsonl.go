package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
)

const jsonLinesRule = "JSON Lines has one whole object on each line (jq -c '.[]' makes that of an array)"

func openJSONLines(f *File, o Options) error {
	f.unit = "line"
	f.read = func(_ map[string]string, yield func(Batch, error) bool) {
		r, err := f.newTextReader(o)
		for err == nil && !r.ended {
			if err = r.extend(); err != nil {
				err = f.At(r.line, err)
				break
			}
			line, end := r.line, len(r.rest)
			if !r.ended {
				end = strings.LastIndexAny(strings.TrimSuffix(r.rest, "\r"), "\r\n") + 1
			}
			text := r.consume(end)
			each := func(visit func(Row) error) error { return f.visitJSONLines(text, line, o, visit) }
			if !yield(r.batch(each), nil) {
				return
			}
		}
		if err != nil {
			yield(Batch{}, err)
		}
	}
	return o.refuseCSV(f)
}

func (f *File) visitJSONLines(text string, first int64, o Options, visit func(Row) error) (err error) {
	row := Row{Number: first - 1}
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	for line := range strings.Lines(text) {
		row.Number++
		// Files that were joined end to end keep their byte-order marks.
		if line = strings.TrimFunc(line, isPadding); line == "" {
			continue
		}
		if err = o.checkText(line); err == nil {
			row.Fields, err = appendJSONFields(row.Fields[:0], line)
		}
		if err != nil {
			return f.At(row.Number, err, faultyKey(line)...)
		}
		if row.Number == 1 && isDataFrame(row.Fields) {
			return f.At(1, errors.New(`this is a whole table, column by column: save it with to_json(orient="records", lines=True)`))
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

func isPadding(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\ufeff' }

// isDataFrame recognises what pandas writes by default: for each column, an object with the rows' numbers as keys.
func isDataFrame(fields []Field) bool {
	return len(fields) > 0 && !slices.ContainsFunc(fields, func(f Field) bool { return f.Kind != Document || !strings.HasPrefix(f.Data, `{"0":`) })
}

// appendJSONFields takes an object, or a bare vector.
func appendJSONFields(fields []Field, line string) ([]Field, error) {
	skeleton, lists := liftLists(line)
	err := jsontext.Validate(skeleton)
	if err != nil && lists != nil {
		skeleton, err = line, jsontext.Validate(line)
	}
	document := jsontext.Value(skeleton)
	if err == nil {
		err = document.CheckEscapes()
	}
	if err != nil && (line[0] != '{' || line[len(line)-1] != '}') {
		return nil, fmt.Errorf("invalid JSON: %s %s", pgerr.From(err).Detail, jsonLinesRule)
	} else if err != nil {
		return nil, errors.New("invalid JSON: " + pgerr.From(err).Detail)
	}
	if first, ok := document.Element(0); ok && first.Kind() == jsontext.Number {
		return append(fields, Field{vectorName, Value{Document, line}}), nil
	}
	if document.Kind() != jsontext.Object {
		return nil, errors.New("not an object: " + jsonLinesRule)
	}
	for key, member := range document.Members {
		value := Value{jsonKinds[member.Kind()], member.Text()}
		if member == lifted {
			value, lists = Value{Cell, lists[0]}, lists[1:]
		}
		fields = append(fields, Field{key, value})
	}
	return fields, nil
}

// lifted stands in for a list that liftLists has taken out. No line has a line break of its own.
const lifted = "[\n]"

// liftLists takes the long lists of numbers out of an object's members. They are most of a file of embeddings,
// and whoever reads their numbers checks them, so checking them here too would double the time. A list is
// taken to end at its first closing bracket; if it does not, the skeleton is not JSON.
func liftLists(line string) (skeleton string, lists []string) {
	const shortest, most = 200, 16
	if line[0] != '{' || !strings.Contains(line, "[") {
		return line, nil
	}
	copied, depth := 0, 0
	for at := 0; at < len(line)-shortest && len(lists) < most; at++ {
		switch line[at] {
		case '"':
			at = closingQuote(line, at)
		case '}', ']':
			depth--
		case '{', '[':
			if depth++; depth != 2 || line[at] == '{' || strings.IndexByte(" -0123456789", line[at+1]) < 0 {
				continue
			}
			if n := strings.IndexByte(line[at:], ']') + 1; n >= shortest {
				skeleton, lists = skeleton+line[copied:at]+lifted, append(lists, line[at:at+n])
				copied, at, depth = at+n, at+n-1, 1
			}
		}
	}
	return skeleton + line[copied:], lists
}

// closingQuote returns where the string that opens at line[at] closes, or the end.
func closingQuote(line string, at int) int {
	for {
		n := strings.IndexByte(line[at+1:], '"')
		if n < 0 {
			return len(line)
		}
		at += 1 + n
		if backslashes := at - len(strings.TrimRight(line[:at], `\`)); backslashes%2 == 0 {
			return at
		}
	}
}

var jsonKinds = [...]Kind{
	jsontext.Null: Null, jsontext.String: String, jsontext.Number: Scalar, jsontext.Boolean: Scalar,
	jsontext.Array: Document, jsontext.Object: Document,
}

// faultyKey returns the key in whose value a line stops being JSON, if there is one.
func faultyKey(line string) []string {
	var t keyTracker
	if jsontext.Parse(line, &t) == nil {
		return nil
	}
	return t.open
}

// A keyTracker knows which member of the outermost object is being parsed.
type keyTracker struct {
	depth int
	open  []string
}

func (t *keyTracker) Open(jsontext.Kind) { t.depth++ }

func (t *keyTracker) Key(key string) {
	if t.depth == 1 {
		t.open = []string{strings.Clone(key)}
	}
}

func (t *keyTracker) Scalar(jsontext.Kind, string) {
	if t.depth == 1 {
		t.open = nil
	}
}

func (t *keyTracker) Close() {
	t.depth--
	t.Scalar(jsontext.Null, "")
}
