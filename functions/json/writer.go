package json

import (
	"slices"

	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/types"
)

// writer makes a json or jsonb value from its parts.
type writer interface {
	jsontext.Handler
	// openSpaced is Open with the punctuation that json shows.
	openSpaced(s *spacing)
	addJSON(v jsontext.Value) error
	addJSONB(v jsonb.Value)
	// Size returns the bytes written so far.
	Size() int
	// Err returns a failure that has stopped the writing.
	Err() error
	Reset()
	// result returns the value, as if an outermost container that is still open were closed.
	result() (string, error)
}

// spacing is the punctuation of an array or object. Each of PostgreSQL's functions has its own.
type spacing struct {
	kind                           jsontext.Kind
	opening, comma, colon, closing string
	beforeContainer                string // follows the comma if an array or row is next
}

var (
	compactArray   = &spacing{jsontext.Array, "[", ",", "", "]", ""}
	compactObject  = &spacing{jsontext.Object, "{", ",", ":", "}", ""}
	prettyArray    = &spacing{jsontext.Array, "[", ",\n ", "", "]", ""}
	prettyObject   = &spacing{jsontext.Object, "{", ",\n ", ":", "}", ""}
	builtArray     = &spacing{jsontext.Array, "[", ", ", "", "]", ""}
	builtObject    = &spacing{jsontext.Object, "{", ", ", " : ", "}", ""}
	gatheredArray  = &spacing{jsontext.Array, "[", ", ", "", "]", "\n "}
	gatheredObject = &spacing{jsontext.Object, "{ ", ", ", " : ", " }", ""}
)

type binaryWriter struct{ jsonb.Builder }

func (w *binaryWriter) openSpaced(s *spacing)          { w.Open(s.kind) }
func (w *binaryWriter) addJSON(v jsontext.Value) error { return jsontext.Parse(string(v), &w.Builder) }
func (w *binaryWriter) addJSONB(v jsonb.Value)         { w.Add(v) }

func (w *binaryWriter) result() (string, error) {
	v, err := w.Value()
	return string(v), err
}

// longestStep is the most bytes by which a textWriter grows ahead of need.
const longestStep = 64 << 20

type textWriter struct {
	out        []byte
	open       []*spacing
	afterValue bool
}

func (w *textWriter) Size() int { return len(w.out) }

func (*textWriter) Err() error { return nil }
func (w *textWriter) Reset()   { *w = textWriter{out: w.out[:0], open: w.open[:0]} }

func (w *textWriter) innermost() *spacing { return w.open[len(w.open)-1] }

// start separates a part from the one before it.
func (w *textWriter) start(endsValue bool) {
	if cap(w.out)-len(w.out) < min(len(w.out), longestStep)/8 { // append alone would copy a long text five times over
		w.out = slices.Grow(w.out, min(len(w.out), longestStep))
	}
	if w.afterValue {
		w.out = append(w.out, w.innermost().comma...)
	}
	w.afterValue = endsValue
}

func (w *textWriter) Open(kind jsontext.Kind) {
	if kind == jsontext.Object {
		w.openSpaced(compactObject)
	} else {
		w.openSpaced(compactArray)
	}
}

func (w *textWriter) openSpaced(s *spacing) {
	follows := w.afterValue
	if w.start(false); follows {
		w.out = append(w.out, w.innermost().beforeContainer...)
	}
	w.out, w.open = append(w.out, s.opening...), append(w.open, s)
}

func (w *textWriter) Close() {
	w.out, w.open, w.afterValue = append(w.out, w.innermost().closing...), w.open[:len(w.open)-1], true
}

func (w *textWriter) Key(key string) {
	w.start(false)
	w.out = append(jsontext.AppendQuoted(w.out, key), w.innermost().colon...)
}

func (w *textWriter) Scalar(kind jsontext.Kind, text string) {
	if w.start(true); kind == jsontext.String {
		w.out = jsontext.AppendQuoted(w.out, text)
	} else {
		w.out = append(w.out, text...)
	}
}

func (w *textWriter) addJSON(v jsontext.Value) error {
	w.start(true)
	w.out = append(w.out, v...)
	return nil
}

func (w *textWriter) addJSONB(v jsonb.Value) {
	w.start(true)
	w.out = v.AppendText(w.out)
}

func (w *textWriter) result() (string, error) {
	text := w.out
	for _, s := range slices.Backward(w.open) {
		text = append(text, s.closing...)
	}
	return string(text), checkSize(w)
}

func checkSize(w writer) error { return types.CheckBuffer(w.Size()) }
