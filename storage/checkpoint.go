package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/graph"
	"github.com/pgflat/pgflat/storage/wal"
)

const (
	checkpointName           = "checkpoint"
	checkpointKind disk.Kind = "CKPT"

	// checkpointBytes is how much is written, to the log and to segment files, between checkpoints.
	checkpointBytes = 64 << 20
	// keepingPeriod is how long a store that is written to less goes without one.
	keepingPeriod = 15 * time.Second
)

// durability is the part of a store that is about its folder.
type durability struct {
	folder disk.FS
	codec  *graph.Codec
	log    *wal.Log
	files  *fileSet
	// unfiledRows is the constant, but in tests.
	unfiledRows int

	checkpointing sync.Mutex // held during a checkpoint
	// debt is the bytes written since the last checkpoint. At limit, the next is due.
	debt, limit atomic.Int64
	due         signal
	unsynced    signal // an asynchronous commit has been logged
	stopKeeping context.CancelFunc
}

// image is what a checkpoint holds.
type image struct {
	Counters  counters
	FirstLog  uint64 // the file of the log that continues it
	Registry  []acl.Record
	Databases []databaseImage
}

type databaseImage struct {
	Info      DatabaseInfo
	Root      *rootImage // shared by copies that have not changed
	Sequences sequenceStates
}

type rootImage struct {
	Objects []catalog.Object
	Tables  map[types.OID]tableImage
}

type tableImage struct {
	Layout  layout
	Parts   Parts
	NextID  RowID
	Serials int64
	Indexes []filedIndex
}

func (r *root) image() *rootImage {
	im := &rootImage{r.catalog.Objects(), map[types.OID]tableImage{}}
	for storage, c := range r.tables.all() {
		im.Tables[storage] = tableImage{c.layout, c.parts.all(), c.nextID, c.serials.Load(), c.filedIndexes()}
	}
	return im
}

func (d *durability) owe(bytes int64) {
	if debt, limit := d.debt.Add(bytes), d.limit.Load(); debt >= limit && debt-bytes < limit {
		d.due.raise()
	}
}

// keep makes checkpoints, files indexes and frees memory until ctx ends.
func (s *Store) keep(ctx context.Context) {
	d, ticker := s.durable, time.NewTicker(keepingPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.due:
		case <-ticker.C:
			for _, f := range d.files.all() {
				f.sweep()
			}
			s.attempt("filing indexes", s.fileIndexes)
		}
		if d.debt.Load() > 0 {
			s.attempt("checkpoint", s.Checkpoint)
		}
	}
}

// Checkpoint writes the state of every database, and removes the files that this makes needless.
func (s *Store) Checkpoint() error {
	if s.durable == nil {
		return nil
	}
	return s.checkpoint(false)
}

// checkpoint is Checkpoint. After a final one nothing happens, so sequences need skip no values.
func (s *Store) checkpoint(final bool) error {
	d := s.durable
	d.checkpointing.Lock()
	defer d.checkpointing.Unlock()
	d.debt.Store(0)
	at, err := s.capture()
	if err == nil {
		err = d.write(at.image(final))
	}
	if err != nil {
		d.debt.Add(1) // try again in a while
		return err
	}
	return d.discard(at.firstLog, at.deadFiles())
}

// moment is a store between two entries of the log.
type moment struct {
	counters  counters
	firstLog  uint64
	registry  *acl.Registry
	databases []*Database
	infos     []DatabaseInfo
	roots     []*root
	released  []*segmentFile // by the transactions that held them
}

// capture starts a new file of the log, and returns the state before it.
func (s *Store) capture() (at moment, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logging.Lock()
	defer s.logging.Unlock()
	if at.firstLog, err = s.durable.log.Rotate(); err != nil {
		return at, err
	}
	at.counters, at.registry, at.databases = s.counters(), s.latestRegistry.Load(), s.sorted()
	at.released = slices.DeleteFunc(s.durable.files.all(), func(f *segmentFile) bool { return f.holders.Load() > 0 })
	for _, db := range at.databases {
		db.publish(db.latest) // so that no later reader meets a file that only an older root has
		at.infos, at.roots = append(at.infos, db.DatabaseInfo), append(at.roots, db.latest)
	}
	return at, nil
}

// image may have later states of sequences than the moment had, which at worst skips values.
func (at *moment) image(exactSequences bool) *image {
	im, images := &image{Counters: at.counters, FirstLog: at.firstLog, Registry: at.registry.Records()}, map[*root]*rootImage{}
	for i, r := range at.roots {
		if images[r] == nil {
			images[r] = r.lasting().image()
		}
		im.Databases = append(im.Databases, databaseImage{at.infos[i], images[r], at.databases[i].sequences.states(exactSequences)})
	}
	return im
}

// deadFiles returns the files that no root has or can come to have.
func (at *moment) deadFiles() []*segmentFile {
	live := map[*segmentFile]bool{}
	for _, r := range at.roots {
		for _, c := range r.tables.all() {
			c.eachFile(func(f *segmentFile) { live[f] = true })
		}
	}
	return slices.DeleteFunc(at.released, func(f *segmentFile) bool { return live[f] })
}

func (d *durability) write(im *image) error {
	data, err := graph.Append(d.codec, checkpointKind.Header(), im)
	if err != nil {
		return err
	}
	data = binary.LittleEndian.AppendUint32(data, disk.Checksum(0, data))
	d.limit.Store(max(d.limit.Load(), int64(len(data)))) // so that checkpoints are at most half of what is written
	if err := disk.Replace(d.folder, checkpointName, data); err != nil {
		return err
	}
	return d.log.SyncFolder()
}

// discard removes dead files, and the log before firstLog. The next start removes what it cannot.
func (d *durability) discard(firstLog uint64, dead []*segmentFile) error {
	d.files.retire(dead)
	names, failure := d.folder.List()
	var needless []string
	for _, number := range wal.Files.Among(names) {
		if number < firstLog {
			needless = append(needless, wal.Files.Name(number))
		}
	}
	for _, f := range dead {
		needless = append(needless, f.name())
	}
	for _, name := range needless {
		if err := d.folder.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			failure = err
		}
	}
	return disk.Failure(failure)
}

func (d *durability) close() {
	d.files.retire(d.files.all())
	if d.log != nil {
		_ = d.log.Close() // a checkpoint has synced it, or has reported why not
	}
}
