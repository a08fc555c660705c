package disk

import (
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/pgflat/pgflat/internal/pgerr"
)

const (
	// extentAlignment is a cache line.
	extentAlignment = 64
	// blockSize is how much of Blocks is verified at a time.
	blockSize = 16 << 10
	// pieceSize is how much of Blocks is written at a time. A piece is still in the CPU's cache for its
	// checksums, and Linux does not give it huge pages, which a virtual machine is slow to provide.
	pieceSize = 16 * blockSize
)

// Extent is a run of bytes in a file. Whoever refers to it keeps its checksum, so a file that has
// been replaced by another does not pass either.
type Extent struct {
	Offset, Size int64
	Checksum     uint32
}

// Writer fills a new file that will be mapped. It keeps its first error for Finish.
type Writer struct {
	folder FS
	name   string
	file   File
	size   int64
	err    error
}

// NewWriter starts a file.
func NewWriter(folder FS, name string, kind Kind) (*Writer, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, Failure(err)
	}
	w := &Writer{folder: folder, name: name, file: file}
	w.write(kind.Header())
	return w, nil
}

func (w *Writer) write(data []byte) (offset int64) {
	if len(data) == 0 {
		return 0
	}
	offset = (w.size + extentAlignment - 1) &^ (extentAlignment - 1)
	if w.size = offset + int64(len(data)); w.err == nil {
		_, w.err = w.file.WriteAt(data, offset)
	}
	return offset
}

// Size returns how long the file is so far.
func (w *Writer) Size() int64 { return w.size }

// Add appends bytes that will be read all at once.
func (w *Writer) Add(data []byte) Extent {
	return Extent{w.write(data), int64(len(data)), Checksum(0, data)}
}

// Blocks is a run of bytes with a checksum for each block.
type Blocks struct {
	Offset, Size int64
	Checksums    []uint32
}

// AddBlocks appends bytes of which only a few may ever be read.
func (w *Writer) AddBlocks(data []byte) Blocks {
	blocks := Blocks{Size: int64(len(data))}
	for piece := range slices.Chunk(data, pieceSize) {
		if offset := w.write(piece); blocks.Checksums == nil {
			blocks.Offset = offset
		}
		for block := range slices.Chunk(piece, blockSize) {
			blocks.Checksums = append(blocks.Checksums, Checksum(0, block))
		}
	}
	return blocks
}

// Finish syncs the file, though not its folder, and returns its size. If it fails, it removes the file.
func (w *Writer) Finish() (int64, error) {
	err := finish(w.file, w.err)
	if err != nil {
		_ = w.folder.Remove(w.name) // only to free its space
	}
	return w.size, Failure(err)
}

// Mapping is the contents of a file, in memory that the system fills on demand.
//
// Reading it can go wrong deep inside a loop over rows. So damage, like a failure of the system to
// read a page, is a panic, which Reading turns into an error.
type Mapping struct {
	path  string
	data  []byte
	unmap func() error
}

// mappings has every open *Mapping as a key.
var mappings sync.Map

// Map opens a file that a Writer has finished.
func Map(folder FS, name string, kind Kind, size int64) (*Mapping, error) {
	data, unmap, err := folder.Map(name)
	if err != nil {
		return nil, Failure(err)
	}
	m := &Mapping{folder.Path(name), data, unmap}
	if err = kind.Check(m.path, data); err == nil && int64(len(data)) != size {
		err = Damaged(m.path, "it has %d bytes instead of %d", len(data), size)
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	mappings.Store(m, nil)
	return m, nil
}

// Close invalidates all that has been read from the mapping.
func (m *Mapping) Close() {
	mappings.Delete(m)
	_ = m.unmap() // it fails only for a range that is not mapped
}

type damage struct{ *pgerr.Error }

// Reject panics with err, if there is one, as damage to the file.
func (m *Mapping) Reject(err error) {
	if err != nil {
		panic(damage{Damaged(m.path, "%v", err)})
	}
}

// Bytes returns an extent, which it verifies.
func (m *Mapping) Bytes(e Extent) []byte {
	data := m.data[e.Offset : e.Offset+e.Size : e.Offset+e.Size]
	if Checksum(0, data) != e.Checksum {
		panic(damage{Damaged(m.path, "the %d bytes at offset %d do not match their checksum", e.Size, e.Offset)})
	}
	return data
}

// Guard verifies each of some Blocks when it is first needed.
type Guard struct {
	mapping  *Mapping
	blocks   Blocks
	verified []atomic.Bool
}

// Guarded returns bytes that may be read only as far as the guard has checked them.
func (m *Mapping) Guarded(b Blocks) ([]byte, *Guard) {
	return m.data[b.Offset : b.Offset+b.Size], &Guard{m, b, make([]atomic.Bool, len(b.Checksums))}
}

// Check verifies bytes lo to hi-1.
func (g *Guard) Check(lo, hi int) {
	for block := lo / blockSize; block*blockSize < hi; block++ {
		if !g.verified[block].Load() {
			start := int64(block) * blockSize
			g.mapping.Bytes(Extent{g.blocks.Offset + start, min(blockSize, g.blocks.Size-start), g.blocks.Checksums[block]})
			g.verified[block].Store(true)
		}
	}
}

// Fault returns the error for a recovered panic that a Mapping caused, and nil for any other.
func Fault(cause any) error {
	switch cause := cause.(type) {
	case damage:
		return cause.Error
	case interface{ Addr() uintptr }:
		for key := range mappings.Range {
			m := key.(*Mapping)
			if offset := cause.Addr() - uintptr(unsafe.Pointer(&m.data[0])); offset < uintptr(len(m.data)) {
				return pgerr.New(pgerr.IOError, `could not read file "%s" at offset %d`, m.path, offset)
			}
		}
	}
	return nil
}

// Reading runs f, and returns the failure of a Mapping that f reads as an error.
func Reading(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if err = Fault(cause); err == nil {
				panic(cause)
			}
		}
	}()
	return f()
}
