package storage

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/disk/simulated"
	"github.com/pgflat/pgflat/storage/graph"
)

// sampleFolder returns the files of a closed store that has a segment file and a tail, and its rows.
func sampleFolder(t *testing.T) (files map[string][]byte, names []string, want model) {
	folder, want := simulated.New(), model{}
	f := newDurableFixture(t, folder)
	require.NoError(t, f.put(want, 1, 0, 2*tailRows))
	require.NoError(t, f.put(want, 2, 5, 10))
	f.settle()
	require.NoError(t, f.store.Close())
	names, err := folder.List()
	require.NoError(t, err)
	require.NotEmpty(t, segmentFiles.Among(names))
	files = map[string][]byte{}
	for _, name := range names {
		files[name], err = folder.Read(name)
		require.NoError(t, err)
	}
	slices.Sort(names)
	return files, names, want
}

// Whatever is written over a file, or cut off it, the store reports damage or gives the right rows.
func FuzzDamagedFolder(f *testing.F) {
	for file := range uint8(3) {
		f.Add(file, uint32(70), []byte{1}, false)
		f.Add(file, uint32(9000), []byte("garbage"), false)
		f.Add(file, uint32(40), []byte{}, true)
	}
	var (
		files  map[string][]byte
		names  []string
		want   model
		reader fixture
	)
	f.Fuzz(func(t *testing.T, which uint8, offset uint32, garbage []byte, cut bool) {
		if files == nil {
			files, names, want = sampleFolder(t)
			reader = *newDurableFixture(t, simulated.New())
			require.NoError(t, reader.store.Close())
		}
		folder := simulated.New()
		for i, name := range names {
			data := files[name]
			if at := int(offset) % len(data); i == int(which)%len(names) {
				data = slices.Clone(data)
				if copy(data[at:], garbage); cut {
					data = data[:at]
				}
			}
			require.NoError(t, disk.Replace(folder, name, data))
		}
		store, err := open(folder)
		if err == nil {
			defer store.Close()
			reader.T = t
			err = disk.Reading(func() error {
				require.True(t, state{"db": want}.equal(reader.state(store)))
				return nil
			})
		}
		if err != nil {
			require.ErrorAs(t, err, new(*pgerr.Error))
		}
	})
}

// The decoders behind the checksums refuse any bytes without a crash.
func FuzzCheckpointAndEntry(f *testing.F) {
	var sound []byte
	f.Add(uint16(0), []byte{})
	f.Add(uint16(100), binary.AppendUvarint(nil, 1<<60))
	f.Fuzz(func(t *testing.T, offset uint16, garbage []byte) {
		if sound == nil {
			folder := simulated.New()
			small := newDurableFixture(t, folder)
			require.NoError(t, small.put(model{}, 1, 0, 3))
			require.NoError(t, small.store.Close())
			data, err := folder.Read(checkpointName)
			require.NoError(t, err)
			sound = data[disk.HeaderSize : len(data)-4]
		}
		data, codec := slices.Clone(sound), newCodec(nil, newFileSet(simulated.New()))
		copy(data[int(offset)%len(data):], garbage)
		if _, err := graph.Parse[image](codec, data); len(garbage) == 0 {
			require.NoError(t, err)
		}
		_, _ = graph.Parse[entry](codec, garbage)
	})
}
