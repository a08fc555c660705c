// Package simulated is a disk in memory that can lose power and fail any call.
//
// Invariants:
//   - What has been synced, and not changed since, survives a power cut. Any other sector, length or name
//     may or may not.
//   - A Disk may be used from any goroutine.
package simulated

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/pgflat/pgflat/storage/disk"
)

// sectorSize is the unit in which a power cut tears writes. It is far below a real one, so that
// small records tear too.
const sectorSize = 64

// Disk is a disk.FS.
type Disk struct {
	mu      sync.Mutex // guards everything, the files included
	before  func(op, name string) error
	names   map[string]*file
	durable map[string]*file // the names as of the last Sync
	pending []naming         // the changes since
	mapped  int
}

// naming removes the name from, if any, and gives the name to, if any, to a file.
type naming struct {
	from, to string
	file     *file
}

func (n naming) apply(names map[string]*file) {
	delete(names, n.from)
	if n.to != "" {
		names[n.to] = n.file
	}
}

type file struct {
	data, durable []byte
	dirty         [][2]int // ranges that have been written since the last sync
}

// New returns an empty disk.
func New() *Disk { return &Disk{names: map[string]*file{}, durable: map[string]*file{}} }

// Intercept has before called ahead of every operation, which fails if it returns an error. It must
// not use the disk.
func (d *Disk) Intercept(before func(op, name string) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.before = before
}

// AfterPowerCut returns what could be left if the power failed now. Each unsynced sector, length and
// name is kept or lost at random, whatever became of the others.
func (d *Disk) AfterPowerCut(random *rand.Rand) *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	luck := []float64{0, 0.5, 0.95, 1}[random.IntN(4)]
	kept := func() bool { return random.Float64() < luck }
	names, left := maps.Clone(d.durable), New()
	for _, change := range d.pending {
		if kept() {
			change.apply(names)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		data := names[name].remains(kept)
		left.names[name] = &file{data: data, durable: slices.Clone(data)}
	}
	left.durable = maps.Clone(left.names)
	return left
}

func (f *file) remains(kept func() bool) []byte {
	data := slices.Clone(f.durable)
	if kept() {
		data = resized(data, len(f.data))
	}
	size := min(len(data), len(f.data))
	for _, written := range f.dirty {
		for lo := written[0] &^ (sectorSize - 1); lo < min(written[1], size); lo += sectorSize {
			if kept() {
				copy(data[lo:min(lo+sectorSize, size)], f.data[lo:])
			}
		}
	}
	return data
}

func resized(data []byte, size int) []byte {
	return append(data, make([]byte, max(0, size-len(data)))...)[:size]
}

// Usage returns the bytes in all files, and the number of mappings.
func (d *Disk) Usage() (bytes, mappings int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, f := range d.names {
		bytes += len(f.data)
	}
	return bytes, d.mapped
}

// do runs one operation. If it is to fail, failed does whatever harm comes with that.
func (d *Disk) do(op, name string, work func() error, failed ...func()) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.before != nil {
		err = d.before(op, name)
	}
	if err == nil {
		err = work()
	}
	if err == nil {
		return nil
	}
	for _, harm := range failed {
		harm()
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// with is do for an operation on an existing file.
func (d *Disk) with(op, name string, work func(*file)) error {
	return d.do(op, name, func() error {
		if d.names[name] == nil {
			return fs.ErrNotExist
		}
		work(d.names[name])
		return nil
	})
}

func (d *Disk) rename(change naming) {
	change.apply(d.names)
	d.pending = append(d.pending, change)
}

// Path implements disk.FS.
func (d *Disk) Path(name string) string { return name }

// Open implements disk.FS.
func (d *Disk) Open(name string) (disk.File, error) {
	h := &handle{disk: d, name: name}
	return h, d.do("open", name, func() error {
		if d.names[name] == nil {
			d.rename(naming{to: name, file: &file{}})
		}
		h.file = d.names[name]
		return nil
	})
}

// Read implements disk.FS.
func (d *Disk) Read(name string) (data []byte, err error) {
	err = d.with("read", name, func(f *file) { data = slices.Clone(f.data) })
	return data, err
}

// Map implements disk.FS. Unmapping spoils the data, so that a later use shows.
func (d *Disk) Map(name string) (data []byte, unmap func() error, err error) {
	err = d.with("map", name, func(f *file) { data, d.mapped = slices.Clone(f.data), d.mapped+1 })
	return data, func() error {
		d.mu.Lock()
		defer d.mu.Unlock()
		clear(data)
		d.mapped--
		return nil
	}, err
}

// Rename implements disk.FS.
func (d *Disk) Rename(from, to string) error {
	return d.with("rename", from, func(f *file) { d.rename(naming{from, to, f}) })
}

// Remove implements disk.FS.
func (d *Disk) Remove(name string) error {
	return d.with("remove", name, func(*file) { d.rename(naming{from: name}) })
}

// List implements disk.FS.
func (d *Disk) List() (names []string, err error) {
	err = d.do("list", ".", func() error {
		names = slices.Sorted(maps.Keys(d.names))
		return nil
	})
	return names, err
}

// Sync implements disk.FS.
func (d *Disk) Sync() error {
	return d.do("sync", ".", func() error {
		d.durable, d.pending = maps.Clone(d.names), nil
		return nil
	})
}

type handle struct {
	disk *Disk
	name string
	*file
}

// WriteAt writes half of the data if it fails.
func (h *handle) WriteAt(data []byte, offset int64) (n int, err error) {
	write := func(data []byte) {
		end := int(offset) + len(data)
		h.data = resized(h.data, max(end, len(h.data)))
		n, h.dirty = copy(h.data[offset:], data), append(h.dirty, [2]int{int(offset), end})
	}
	err = h.disk.do("write", h.name, func() error { write(data); return nil }, func() { write(data[:len(data)/2]) })
	return n, err
}

func (h *handle) Truncate(size int64) error {
	return h.disk.do("truncate", h.name, func() error {
		h.dirty = append(h.dirty, [2]int{int(size), len(h.data)})
		h.data = resized(h.data, int(size))
		return nil
	})
}

// Sync, if it fails, forgets that the writes are still due, as Linux does.
func (h *handle) Sync() error {
	return h.disk.do("sync", h.name, func() error {
		h.durable = resized(h.durable, len(h.data))
		for _, written := range h.dirty {
			if hi := min(written[1], len(h.data)); written[0] < hi {
				copy(h.durable[written[0]:hi], h.data[written[0]:])
			}
		}
		h.dirty = nil
		return nil
	}, func() { h.dirty = nil })
}

func (h *handle) Close() error { return h.disk.do("close", h.name, func() error { return nil }) }
