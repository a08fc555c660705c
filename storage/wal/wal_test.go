package wal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/disk/simulated"
)

func add(l *Log, payload string) (Position, error) {
	return l.Append(append(make([]byte, FrameSize), payload...))
}

func reopen(folder *simulated.Disk) (l *Log, payloads []string, err error) {
	names, err := folder.List()
	if err != nil {
		return nil, nil, err
	}
	l, err = Open(folder, 1, slices.Max(Files.Among(names)), func(payload []byte) error {
		payloads = append(payloads, string(payload))
		return nil
	})
	return l, payloads, err
}

func TestRecoveryYieldsAPrefixWithAllThatWasSynced(t *testing.T) {
	random, folder := rand.New(rand.NewPCG(1, 1)), simulated.New()
	l, err := Create(folder, 1)
	require.NoError(t, err)
	var appended []string
	for crash := range 40 {
		durable := len(appended)
		for i := range random.IntN(12) {
			appended = append(appended, strings.Repeat(fmt.Sprint(crash, i), random.IntN(60)))
			position, err := add(l, appended[len(appended)-1])
			require.NoError(t, err)
			switch random.IntN(30) {
			case 0:
				_, err = l.Rotate()
			case 1, 2, 3, 4, 5:
				err = l.Sync(position)
			default:
				continue
			}
			require.NoError(t, err)
			durable = len(appended)
		}
		folder = folder.AfterPowerCut(random)
		var recovered []string
		l, recovered, err = reopen(folder)
		require.NoError(t, err)
		require.GreaterOrEqual(t, len(recovered), durable)
		require.True(t, slices.Equal(appended[:len(recovered)], recovered))
		appended = recovered
	}
}

func TestOneSyncServesAllEarlierRecordsAndAFailedOneIsFinal(t *testing.T) {
	folder := simulated.New()
	l, err := Create(folder, 1)
	require.NoError(t, err)
	syncs := 0
	folder.Intercept(func(op, _ string) error {
		if op == "sync" {
			if syncs++; syncs == 2 {
				return syscall.EIO
			}
		}
		return nil
	})
	first, _ := add(l, "a")
	second, _ := add(l, "b")
	require.NoError(t, l.Sync(first))
	require.NoError(t, l.Sync(second))
	require.Equal(t, 1, syncs)
	third, _ := add(l, "c")
	require.ErrorContains(t, l.Sync(third), Files.Name(1))
	require.Error(t, l.Sync(third))
	require.NoError(t, l.Sync(second))
	_, err = add(l, "d")
	require.Error(t, err)
}

// Whatever is written over a log, recovery fails or yields a prefix of its records.
func FuzzRecovery(f *testing.F) {
	f.Add(uint8(70), []byte{1})
	f.Add(uint8(130), []byte("x"))
	f.Fuzz(func(t *testing.T, offset uint8, garbage []byte) {
		folder, payloads := simulated.New(), []string{"first", "second", "third"}
		l, err := Create(folder, 1)
		require.NoError(t, err)
		for _, payload := range payloads {
			position, _ := add(l, payload)
			require.NoError(t, l.Sync(position))
		}
		data, _ := folder.Read(Files.Name(1))
		copy(data[offset:], garbage)
		require.NoError(t, disk.Replace(folder, Files.Name(1), data))
		if _, recovered, err := reopen(folder); err == nil {
			require.True(t, slices.Equal(payloads[:len(recovered)], recovered))
		}
	})
}
