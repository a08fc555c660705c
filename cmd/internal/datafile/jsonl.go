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
	f.Batches = func(yield func(Batch, error) bool) {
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
			if !yield(Batch{each, r.progress()}, nil) {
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
	for line := range strings.Lines(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")) {
		row.Number++
		// Files that were joined end to end keep their byte-order marks.
		if line = strings.Trim(line, " \t\n\ufeff"); line == "" {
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

// isDataFrame recognises what pandas writes by default: for each column, an object with the rows' numbers as keys.
func isDataFrame(fields []Field) bool {
	return len(fields) > 0 && !slices.ContainsFunc(fields, func(f Field) bool { return f.Kind != Document || !strings.HasPrefix(f.Data, `{"0":`) })
}

// appendJSONFields takes an object, or a bare vector.
func appendJSONFields(fields []Field, line string) ([]Field, error) {
	skeleton, lists := liftLists(line)
	document := jsontext.Value(skeleton)
	err := jsontext.Validate(skeleton)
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
	for key, member := range document.Members() {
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

// liftLists takes the long, flat lists out of an object's members. They are most of a file of embeddings,
// and whoever reads their numbers checks them, so checking them here too would double the time.
func liftLists(line string) (skeleton string, lists []string) {
	const shortest, most = 200, 16
	copied, depth := 0, 0
	for at := 0; at < len(line)-shortest && len(lists) < most && line[0] == '{'; at++ {
		switch line[at] {
		case '"':
			for at++; at < len(line) && line[at] != '"'; at++ {
				if line[at] == '\\' {
					at++
				}
			}
		case '}', ']':
			depth--
		case '{', '[':
			if depth++; depth != 2 || line[at] == '{' {
				continue
			}
			if n := flatListLength(line[at:]); n >= shortest {
				skeleton, lists = skeleton+line[copied:at]+lifted, append(lists, line[at:at+n])
				copied, at, depth = at+n, at+n-1, 1
			}
		}
	}
	return skeleton + line[copied:], lists
}

// flatListLength is 0 if the list that text starts with has a string, a list or an object in it.
func flatListLength(text string) int {
	items, _, closed := strings.Cut(text[1:], "]")
	if !closed || strings.Contains(items, `"`) || strings.Contains(items, "[") || strings.Contains(items, "{") {
		return 0
	}
	return len(items) + 2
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
