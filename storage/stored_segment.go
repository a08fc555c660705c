package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/disk"
)

// storedSegment is a segment in an entry or a checkpoint. Each part of it is there itself, or is a
// reference to a file.
type storedSegment struct {
	First                      RowID
	Tail                       bool
	Bytes                      int
	IDs                        *filedIDs
	Ordinals, Offsets, Origins []int64
	Chunks                     []storedChunk
}

// storedPart is a Part with all of its deletions in one bitmap.
type storedPart struct {
	Segment *Segment
	Deleted []uint64
	dead    int
}

func storePart(p Part) (storedPart, error) { return storedPart{p.Segment, p.Deleted(), p.dead()}, nil }

func (stored storedPart) load() (Part, error) {
	return Part{stored.Segment, deletionsOf(stored.Deleted, stored.dead)}, nil
}

// storedChunk is one column of a storedSegment.
type storedChunk struct {
	Type   *types.Type
	Values []byte
	Filed  *filedChunk
	Loans  *storedLoans
}

// filedIDs is where a file holds the ordinals, id offsets and origins of a segment.
type filedIDs struct {
	File                       *segmentFile
	Ordinals, Offsets, Origins disk.Extent
}

func storeSegment(s *Segment) (storedSegment, error) {
	stored := storedSegment{First: s.first, Tail: s.isTail(), Bytes: s.bytes, IDs: s.filed, Chunks: make([]storedChunk, len(s.chunks))}
	if s.filed == nil {
		stored.Ordinals, stored.Offsets, stored.Origins = s.Ordinals, s.offsets, s.origins.runs
	}
	const bytesPerValue = 16
	room := make([]byte, 0, bytesPerValue*len(s.chunks))
	for i, c := range s.chunks {
		var values *types.Column
		var loans *storedLoans
		switch c := c.(type) {
		case *filedChunk:
			stored.Chunks[i].Filed = c
			continue
		case *borrower:
			loans, values = c.stored()
		case heapChunk:
			values = c.column()
		}
		data := appendFirstRows(room, values, s.Len())
		stored.Chunks[i], room = storedChunk{Type: values.Type, Values: data, Loans: loans}, data[len(data):]
	}
	return stored, nil
}

// appendFirstRows is AppendStored without the room that the column of a tail has after its rows.
func appendFirstRows(dst []byte, values *types.Column, rows int) []byte {
	if values.Len() > rows {
		values = values.Slice(0, rows)
	}
	return values.AppendStored(dst)
}

func (stored storedSegment) load() (*Segment, error) {
	s := &Segment{first: stored.First, bytes: stored.Bytes, Ordinals: stored.Ordinals, offsets: stored.Offsets, inverted: new(inversions)}
	if s.origins = restoredOrigins(stored.Origins, s.Len()); stored.IDs != nil {
		s.readIDs(stored.IDs)
	}
	if stored.Tail {
		s.filled = counterAt(int64(s.Len()))
	}
	for _, c := range stored.Chunks {
		loaded, err := c.load(stored.Tail)
		if err != nil {
			return nil, err
		}
		s.chunks = append(s.chunks, loaded)
	}
	s.measure()
	return s, nil
}

func (stored storedChunk) load(ofTail bool) (chunk, error) {
	if stored.Filed != nil {
		return stored.Filed, nil
	}
	values, err := storedColumn{stored.Type, stored.Values}.load()
	if err != nil {
		return nil, err
	}
	c := chunkOf(values.Type, values, everyRow[:values.Len()])
	if !ofTail {
		c = c.sealed(values.Len())
	}
	if stored.Loans != nil {
		return stored.Loans.load(values.Type, c), nil
	}
	return c, nil
}

func (s *Segment) readIDs(ids *filedIDs) {
	m := ids.File.mapping
	s.filed, s.Ordinals, s.offsets = ids, raw.Numbers[int64](m.Bytes(ids.Ordinals)), raw.Numbers[int64](m.Bytes(ids.Offsets))
	s.origins = restoredOrigins(raw.Numbers[int64](m.Bytes(ids.Origins)), s.Len())
}

// minFileBytes is the size from which a sealed segment gets a file. Smaller ones are copied into the
// log and each checkpoint. The ordinals of a full segment reach it by themselves.
const minFileBytes = 8 * segmentRows

// measure sets borrows and, if the segment is sealed, heapBytes and waste.
func (s *Segment) measure() {
	s.borrows = slices.ContainsFunc(s.chunks, isBorrower)
	if s.heapBytes = 0; s.isTail() {
		return
	}
	if s.filed == nil {
		s.heapBytes = 8 * s.Len()
	}
	for _, c := range s.chunks {
		s.heapBytes += c.heapBytes()
	}
	s.measureWaste()
}

// measureWaste finds none in a segment that borrows, as that is soon rewritten.
func (s *Segment) measureWaste() {
	if s.waste = 0; s.borrows {
		return
	}
	var files []*segmentFile
	var total, used int64
	s.eachFile(func(f *segmentFile) {
		if !slices.Contains(files, f) {
			files, total = append(files, f), total+f.Size
		}
	})
	if ids := s.filed; ids != nil {
		used = ids.Ordinals.Size + ids.Offsets.Size + ids.Origins.Size
	}
	for _, c := range s.chunks {
		if filed, ok := c.(*filedChunk); ok {
			used += filed.size()
		}
	}
	if used < total {
		s.waste = float32(total-used) / float32(total)
	}
}

// needsFile reports whether much of the segment is on the heap for good.
func (s *Segment) needsFile() bool { return s.heapBytes >= minFileBytes }

// savedTo writes to a new file what the segment has on the heap, and returns a segment that reads it
// from there.
func (s *Segment) savedTo(file *segmentFile) (*Segment, error) {
	var saved *Segment
	ids := s.filed
	err := file.write(func(w *disk.Writer) {
		if saved = s.mapChunks(func(c chunk) chunk { return c.savedTo(file, w) }); ids == nil {
			ids = &filedIDs{file, w.Add(raw.Bytes(s.Ordinals)), w.Add(raw.Bytes(s.offsets)), w.Add(raw.Bytes(s.origins.runs))}
		}
	})
	if err != nil {
		return nil, err
	}
	saved.readIDs(ids)
	saved.measure()
	return saved, nil
}

// eachFile calls visit with the files that the segment reads, some of them repeatedly.
func (s *Segment) eachFile(visit func(*segmentFile)) {
	if s.filed != nil {
		visit(s.filed.File)
	}
	for _, c := range s.chunks {
		switch c := c.(type) {
		case *filedChunk:
			visit(c.File)
		case *borrower:
			c.eachFile(visit)
		}
	}
}
