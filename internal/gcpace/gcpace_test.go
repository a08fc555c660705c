package gcpace

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestHeadroomFollowsWhatIsScanned(t *testing.T) {
	require.Equal(t, 1600, percent(0, 0))
	require.Equal(t, 100, percent(1<<30, 1<<30))
	require.Equal(t, 6, percent(1<<30, 1<<20))
	require.Equal(t, 1, percent(1<<40, 1<<20))
}

func requirePercent(t *testing.T, least, most uint64) {
	t.Setenv("GOGC", "")
	start()
	require.Eventually(t, func() bool {
		runtime.GC()
		gogc := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(gogc)
		return least <= gogc[0].Value.Uint64() && gogc[0].Value.Uint64() <= most
	}, time.Minute, time.Millisecond)
}

func TestArraysWithoutPointersEarnNoHeadroom(t *testing.T) {
	vectors := make([]float32, 1<<27)
	requirePercent(t, 12, 12)
	runtime.KeepAlive(vectors)
}

func TestSmallObjectsEarnAThird(t *testing.T) {
	texts := make([][]byte, 1<<17)
	for i := range texts {
		texts[i] = make([]byte, 1<<12)
	}
	requirePercent(t, 32, 33)
	runtime.KeepAlive(texts)
}
