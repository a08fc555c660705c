package datafile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"
)

// maxComponents bounds what a damaged header can have allocated. No vector type is as wide.
const maxComponents = 1 << 20

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// An element is a type of number.
type element struct {
	kind  Kind
	width int
	// widen is set for integers, which it appends to dst as Doubles.
	widen func(dst, data []byte) []byte
}

// elements has NumPy's names.
var elements = map[string]element{
	"f2": {Halves, 2, nil}, "f4": {Floats, 4, nil}, "f8": {Doubles, 8, nil},
	"i1": integer[int8](1), "i2": integer[int16](2), "i4": integer[int32](4), "i8": integer[int64](8),
	"u1": integer[uint8](1), "u2": integer[uint16](2), "u4": integer[uint32](4), "u8": integer[uint64](8),
}

func integer[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](width int) element {
	return element{Doubles, width, func(dst, data []byte) []byte {
		for _, n := range unsafe.Slice((*T)(unsafe.Pointer(&data[0])), len(data)/width) {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(float64(n)))
		}
		return dst
	}}
}

// A matrix is a file of equally long vectors.
type matrix struct {
	*File
	element
	rows, dim int64
	offset    int64 // of the first row
	prefix    int64 // the bytes before each row, which repeat dim
	bigEndian bool
	byColumn  bool
}

func (m *matrix) rowBytes() int64 { return m.prefix + m.dim*int64(m.width) }

func (m *matrix) open(o Options) error {
	m.Matrix = true
	m.Columns = []Column{{Name: vectorName, Type: fmt.Sprintf("vector(%d)", m.dim), Unnamed: true}}
	if len(o.Names) > 0 {
		m.Columns[0].Name, m.Columns[0].Unnamed = o.Names[0], false
	}
	m.read = func(_ map[string]string, yield func(Batch, error) bool) {
		step := 1 + batchBytes/m.rowBytes()
		for first := int64(0); first < m.rows; first += step {
			n := min(step, m.rows-first)
			each := func(visit func(Row) error) error { return m.visit(first, n, visit) }
			if !yield(Batch{each, float64(first+n) / float64(m.rows)}, nil) {
				return
			}
		}
	}
	return o.refuseText(m.File)
}

func (m *matrix) visit(first, n int64, visit func(Row) error) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], int(n*m.rowBytes()))
	data, err := m.readRows((*buffer)[:n*m.rowBytes()], first, n)
	if err != nil && (m.byColumn || !errors.Is(err, io.EOF)) {
		return err
	}
	row := Row{Number: first, Fields: []Field{{Name: m.Columns[0].Name}}}
	var widened []byte
	for vector := range slices.Chunk(data, int(m.rowBytes())) {
		row.Number++
		if m.prefix > 0 && len(vector) >= 4 && int64(binary.LittleEndian.Uint32(vector)) != m.dim {
			return m.At(row.Number, fmt.Errorf("%d dimensions, where the first row has %d", binary.LittleEndian.Uint32(vector), m.dim))
		}
		if int64(len(vector)) < m.rowBytes() {
			return m.At(row.Number, errors.New("the file is cut short"))
		}
		for at := 0; m.bigEndian && at < len(vector); at += m.width {
			slices.Reverse(vector[at : at+m.width])
		}
		if m.widen != nil {
			widened = m.widen(widened[:0], vector)
			vector = widened
		}
		row.Fields[0].Value = Value{m.kind, frozen(vector[m.prefix:])}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

// readRows fills data with rows one after another, however the file stores them.
func (m *matrix) readRows(data []byte, first, n int64) ([]byte, error) {
	width := int64(m.width)
	if !m.byColumn {
		read, err := m.file.ReadAt(data, m.offset+first*m.rowBytes())
		return data[:read], err
	}
	column := make([]byte, n*width)
	for j := range m.dim {
		if _, err := m.file.ReadAt(column, m.offset+(j*m.rows+first)*width); err != nil {
			return nil, err
		}
		for i := range n {
			copy(data[(i*m.dim+j)*width:][:width], column[i*width:])
		}
	}
	return data, nil
}

// openFvecs reads rows of a 32-bit dimension and that many float32, all little-endian.
func openFvecs(f *File, o Options) error {
	var dim int32
	if err := binary.Read(f.file, binary.LittleEndian, &dim); err != nil || dim < 1 || dim > maxComponents {
		return errors.Join(o.refuseText(f), errors.New("not an .fvecs file: it does not start with a dimension"))
	}
	m := &matrix{File: f, element: elements["f4"], dim: int64(dim), prefix: 4}
	m.rows = (f.size + m.rowBytes() - 1) / m.rowBytes()
	return m.open(o)
}

// openNPY reads NumPy's format: a magic string, a version, the length of a Python dictionary, that
// dictionary, and the numbers.
func openNPY(f *File, o Options) error {
	const magic, maxHeader = "\x93NUMPY", 64 << 10
	head, err := io.ReadAll(io.LimitReader(f.file, maxHeader))
	if err != nil {
		return err
	}
	if len(head) < 12 || string(head[:len(magic)]) != magic {
		return errors.Join(o.refuseText(f), errors.New("not an .npy file: save one array with numpy.save"))
	}
	m := &matrix{File: f, offset: 10 + int64(binary.LittleEndian.Uint16(head[8:]))}
	if head[len(magic)] > 1 {
		m.offset = 12 + int64(binary.LittleEndian.Uint32(head[8:]))
	}
	if err := m.parseDictionary(string(head[:min(m.offset, int64(len(head)))])); err != nil {
		return err
	}
	if held := f.size - m.offset; held/m.rowBytes() != m.rows || held%m.rowBytes() != 0 {
		return fmt.Errorf("the header promises %d × %d numbers, but %d bytes follow: the file is cut short, or holds more than one array",
			m.rows, m.dim, max(held, 0))
	}
	return m.open(o)
}

func (m *matrix) parseDictionary(text string) error {
	entry := func(key, value string) string {
		if match := regexp.MustCompile(`['"]` + key + `['"]\s*:\s*` + value).FindStringSubmatch(text); match != nil {
			return match[1]
		}
		return ""
	}
	dtype, shape := entry("descr", `['"]([<>|]\w+)['"]`), entry("shape", `\(([^)]*)\)`)
	if m.element = elements[strings.TrimLeft(dtype, "<>|")]; m.kind == Absent {
		return fmt.Errorf("the array's type is %q, not a float or an integer: save numpy.stack(array).astype('float32')", dtype)
	}
	m.bigEndian, m.byColumn = dtype[0] == '>', entry("fortran_order", `(\w+)`) == "True"
	sizes := strings.Fields(strings.NewReplacer(",", " ", "L", "").Replace(shape))
	if len(sizes) == 1 {
		sizes = []string{"1", sizes[0]}
	}
	var err error
	if len(sizes) == 2 {
		m.dim, _ = strconv.ParseInt(sizes[1], 10, 64)
		m.rows, err = strconv.ParseInt(sizes[0], 10, 64)
	}
	if err != nil || m.rows < 0 || m.dim < 1 || m.dim > maxComponents {
		return fmt.Errorf("the array's shape is (%s), not (rows, dimensions)", shape)
	}
	return nil
}
