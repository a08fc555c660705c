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

func TestArraysWithoutPointersEarnNoHeadroom(t *testing.T) {
	t.Setenv("GOGC", "")
	start()
	vectors := make([]float32, 1<<27)
	require.Eventually(t, func() bool {
		runtime.GC()
		gogc := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(gogc)
		return gogc[0].Value.Uint64() == 12
	}, time.Minute, time.Millisecond)
	runtime.KeepAlive(vectors)
}
