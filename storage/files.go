package storage

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgflat/pgflat/storage/disk"
)

const (
	segmentFiles disk.Series = "segment"
	segmentKind  disk.Kind   = "SEGM"
)

// fileID is a segment file in an entry or a checkpoint.
type fileID struct {
	Number uint64
	Size   int64
}

// segmentFile is an immutable file of chunks or of index entries, which any number of roots may share.
type segmentFile struct {
	fileID
	set     *fileSet
	mapping *disk.Mapping
	holders atomic.Int32 // the transactions that may yet commit a reference to it

	mu     sync.Mutex // guards opened
	opened []*pages
}

func storeFile(f *segmentFile) (fileID, error) { return f.fileID, nil }

func (f *segmentFile) name() string { return segmentFiles.Name(f.Number) }

func (f *segmentFile) open() (err error) {
	f.mapping, err = disk.Map(f.set.folder, f.name(), segmentKind, f.Size)
	return err
}

// write fills, syncs and opens a new file. Its name is not yet durable.
func (f *segmentFile) write(fill func(*disk.Writer)) error {
	w, err := disk.NewWriter(f.set.folder, f.name(), segmentKind)
	if err != nil {
		return err
	}
	fill(w)
	if f.Size, err = w.Finish(); err != nil {
		return err
	}
	return f.open()
}

func (f *segmentFile) close() {
	if f.mapping != nil {
		f.mapping.Close()
	}
}

// remember has a chunk swept from now on.
func (f *segmentFile) remember(p *pages) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.opened = append(f.opened, p)
}

func (f *segmentFile) sweep() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.opened {
		p.sweep()
	}
}

// fileSet is the segment files of a store.
//
// A checkpoint finds the files that no root needs any more, but running transactions may still be
// reading them. So it ends an era: each transaction counts towards the era in which it began, and
// the files are unmapped once that era and all before it are without transactions.
type fileSet struct {
	folder disk.FS
	now    atomic.Pointer[era]

	mu    sync.Mutex // guards the rest
	files map[uint64]*segmentFile
	last  uint64
	past  []*era // oldest first
}

type era struct {
	transactions atomic.Int64
	retired      []*segmentFile
}

func newFileSet(folder disk.FS) *fileSet {
	set := &fileSet{folder: folder, files: map[uint64]*segmentFile{}}
	set.now.Store(new(era))
	return set
}

// create returns a held file that is yet to be written.
func (set *fileSet) create() *segmentFile {
	set.mu.Lock()
	defer set.mu.Unlock()
	set.last++
	f := &segmentFile{fileID: fileID{Number: set.last}, set: set}
	f.holders.Add(1)
	set.files[f.Number] = f
	return f
}

// load returns a file that recovery has come across.
func (set *fileSet) load(id fileID) (*segmentFile, error) {
	if f := set.files[id.Number]; f != nil {
		return f, nil
	}
	f := &segmentFile{fileID: id, set: set}
	set.files[id.Number] = f
	return f, f.open()
}

func (set *fileSet) all() []*segmentFile {
	set.mu.Lock()
	defer set.mu.Unlock()
	return slices.Collect(maps.Values(set.files))
}

// enter keeps mapped, until leave, every file of every root that is read after it.
func (set *fileSet) enter() *era {
	for {
		e := set.now.Load()
		if e.transactions.Add(1); set.now.Load() == e {
			return e
		}
		set.leave(e)
	}
}

func (set *fileSet) leave(e *era) {
	if e.transactions.Add(-1) == 0 && set.now.Load() != e {
		set.unmapRetired()
	}
}

// retire forgets files that no published root has, and unmaps them as soon as that is safe.
func (set *fileSet) retire(dead []*segmentFile) {
	if len(dead) == 0 {
		return
	}
	set.mu.Lock()
	for _, f := range dead {
		delete(set.files, f.Number)
	}
	ended := set.now.Swap(new(era))
	ended.retired, set.past = dead, append(set.past, ended)
	set.mu.Unlock()
	set.unmapRetired()
}

func (set *fileSet) unmapRetired() {
	var unused []*segmentFile
	set.mu.Lock()
	for len(set.past) > 0 && set.past[0].transactions.Load() == 0 {
		unused, set.past = append(unused, set.past[0].retired...), slices.Delete(set.past, 0, 1)
	}
	set.mu.Unlock()
	for _, f := range unused {
		f.close()
	}
}
