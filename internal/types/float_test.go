package types_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/types"
)

func TestFloatsOfOrdinarySizePrintAsGoDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		length := 1 + random.IntN(17)
		f := float64(random.Int64N(int64(math.Pow10(length)))+1) / math.Pow10(max(length-14, 0)+random.IntN(length+1))
		f = []float64{f, -f, math.Nextafter(f, 0), math.Nextafter(math.Ceil(f), 0)}[random.IntN(4)]
		want, got := strconv.FormatFloat(f, 'f', -1, 64), string(types.Float8.Def().AppendText(&types.Context{}, nil, f))
		if math.Abs(f) >= 1e-4 && want != got {
			require.Equal(t, want, got)
		}
	}
}
