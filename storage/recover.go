package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/graph"
	"github.com/pgflat/pgflat/storage/wal"
)

// Open returns the store in a folder, as of its last synchronous commit or later. builtins is the
// routines that stored expressions may call. logger is told of failures in the background.
func Open(folder disk.FS, builtins []*expr.Routine, logger *slog.Logger) (*Store, error) {
	d := &durability{folder: folder, files: newFileSet(folder), unfiledRows: unfiledRows, due: newSignal(), unsynced: newSignal()}
	d.codec = newCodec(builtins, d.files)
	d.limit.Store(checkpointBytes)
	s := NewStore()
	s.durable, s.logger = d, logger
	if err := disk.Reading(s.recover); err != nil {
		d.close()
		return nil, err
	}
	var ctx context.Context
	ctx, d.stopKeeping = context.WithCancel(context.Background())
	s.background.Go(func() { s.keep(ctx) })
	s.background.Go(func() { s.syncBehind(ctx) })
	for _, db := range s.databases {
		db.review(db.needsCompaction)
	}
	return s, nil
}

// recover changes nothing that a later recovery needs, so it may be interrupted.
func (s *Store) recover() error {
	d := s.durable
	// A killed server leaves names that could still be lost, and that this one will rely on.
	if err := d.folder.Sync(); err != nil {
		return disk.Failure(err)
	}
	names, err := d.folder.List()
	if err != nil {
		return disk.Failure(err)
	}
	logs, segments, firstLog := wal.Files.Among(names), segmentFiles.Among(names), uint64(1)
	switch {
	case slices.Contains(names, checkpointName), len(logs) > 0 && logs[0] != firstLog:
		if firstLog, err = s.restore(); err != nil {
			return err
		}
	case len(logs) == 0 && len(segments) == 0:
		d.log, err = wal.Create(d.folder, firstLog)
		return err
	}
	if err := s.replay(firstLog, slices.Max(append(logs, firstLog))); err != nil {
		return err
	}
	var orphans []*segmentFile
	for _, number := range segments {
		if d.files.last = number; d.files.files[number] == nil {
			orphans = append(orphans, &segmentFile{fileID: fileID{Number: number}})
		}
	}
	for _, db := range s.databases {
		db.sequences.keepOnly(db.latest.catalog)
	}
	return d.discard(firstLog, orphans)
}

// restore loads the checkpoint, and returns the file of the log that continues it.
func (s *Store) restore() (firstLog uint64, err error) {
	im, err := s.durable.read()
	if err != nil {
		return 0, err
	}
	s.raiseCounters(im.Counters)
	s.setRegistry(new(acl.Registry).With(lists.Map(im.Registry, func(r acl.Record) acl.Change { return acl.Change{Record: r} })...))
	roots := map[*rootImage]*root{}
	for _, db := range im.Databases {
		if roots[db.Root] == nil {
			roots[db.Root] = db.Root.restored()
		}
		s.addDatabase(db.Info, roots[db.Root], db.Sequences)
	}
	return im.FirstLog, nil
}

func (d *durability) read() (im image, err error) {
	data, err := d.folder.Read(checkpointName)
	if err != nil {
		return im, disk.Failure(err)
	}
	path, end := d.folder.Path(checkpointName), len(data)-4
	if err := checkpointKind.Check(path, data); err != nil {
		return im, err
	}
	if end < disk.HeaderSize || disk.Checksum(0, data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return im, disk.Damaged(path, "it does not match its checksum")
	}
	im, err = graph.Parse[image](d.codec, data[disk.HeaderSize:end])
	if _, named := errors.AsType[*pgerr.Error](err); err != nil && !named {
		err = disk.Damaged(path, "%v", err)
	}
	return im, err
}

func (im *rootImage) restored() *root {
	changes := make([]catalog.Change, len(im.Objects))
	for i, object := range im.Objects {
		changes[i].Object = object
	}
	r := &root{catalog: new(catalog.Catalog).With(changes...)}
	for storage, table := range im.Tables {
		r.tables = r.tables.with(storage, restoredContents(table))
	}
	return r
}

func (s *Store) replay(first, last uint64) error {
	d, byOID := s.durable, map[types.OID]*Database{}
	for _, db := range s.databases {
		byOID[db.OID] = db
	}
	log, err := wal.Open(d.folder, first, last, func(payload []byte) error {
		e, err := graph.Parse[entry](d.codec, payload)
		if err != nil {
			return err
		}
		if e.Create == nil && e.Database != 0 && byOID[e.Database] == nil {
			return fmt.Errorf("no database has OID %d", e.Database)
		}
		d.owe(int64(len(payload)))
		s.raiseCounters(e.Counters)
		if err := s.apply(&e, byOID[e.Database]); err != nil {
			return err
		}
		if e.Create != nil {
			byOID[e.Database] = s.databases[e.Create.Name]
		}
		return nil
	})
	if err == nil {
		d.log = log
	}
	return err
}
