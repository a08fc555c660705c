package types

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// sampleComponents covers every exponent, with extra weight on those of embeddings.
func sampleComponents(n int) []float32 {
	r := rand.New(rand.NewPCG(5, 0))
	v := []float32{0, 1, 0.5, 0.1, 0.001, 1e-4, 0.99999994, math.MaxFloat32, math.SmallestNonzeroFloat32}
	for len(v) < n {
		v = append(v, float32(r.NormFloat64()/20), float32(r.IntN(2000)-1000)/1000, float32(r.IntN(1<<12))/(1<<12),
			math.Float32frombits(r.Uint32N(0xff<<23)))
	}
	return v
}

func TestVectorComponentsPrintAsFloat4(t *testing.T) {
	for _, x := range sampleComponents(200_000) {
		if got, want := appendComponent(nil, x), appendFloat(nil, x, 0); !bytes.Equal(got, want) {
			t.Fatalf("printed %s, want %s", got, want)
		}
	}
}

func checkShortDecimal(t *testing.T, text []byte) {
	got, n := parseShortDecimal(text)
	if n == 0 {
		return
	}
	want, length, err := VectorSpace.parseAnyNumber(text)
	if err != nil || length != n || math.Float32bits(got) != math.Float32bits(want) {
		t.Fatalf("%q: read %g in %d bytes, want %g in %d (%v)", text, got, n, want, length, err)
	}
}

func TestShortDecimalsRoundCorrectly(t *testing.T) {
	for i, x := range sampleComponents(20_000) {
		halfway := (float64(x) + float64(math.Nextafter32(x, 0))) / 2
		for _, f := range []float64{float64(x), halfway} {
			checkShortDecimal(t, append(strconv.AppendFloat(nil, f, "egf"[i%3], i%25, 64), ",0,1,2,3,4,5,6,7]"[i%4/3*14:]...))
		}
	}
}

// checkLeading compares the items that are taken many at a time with the general reading of each.
func checkLeading(t *testing.T, list []byte) {
	v, rest := HalfvecSpace.appendLeading(nil, list)
	items := bytes.Split(list[:len(list)-len(rest)], []byte(","))
	require.Len(t, items, len(v)+1)
	for i, got := range v {
		item := bytes.TrimSpace(items[i])
		want, n, err := HalfvecSpace.parseAnyNumber(item)
		if err != nil || n == 0 || n != len(item) || math.Float32bits(got) != math.Float32bits(want) {
			t.Fatalf("%q: read %g, want %g in %d bytes (%v)", items[i], got, want, n, err)
		}
	}
}

func TestListsReadAsTheirItems(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 0))
	for group := range slices.Chunk(sampleComponents(40_000), 100) {
		var list []byte
		for _, x := range group {
			f := float64(x)
			if r.IntN(2) == 0 {
				f = (f + float64(math.Nextafter32(x, 0))) / 2
			}
			list = append(strconv.AppendFloat(list, math.Mod(f, 20_000), "efff"[r.IntN(4)], r.IntN(30)-1, 64), ", "[:1+r.IntN(2)]...)
		}
		checkLeading(t, list)
		const faults = ",.- 0e]:/\x00\xff"
		list[r.IntN(len(list))] = faults[r.IntN(len(faults))]
		checkLeading(t, list)
	}
}

func TestVectorKeysSortAsVectors(t *testing.T) {
	negativeZero := float32(math.Copysign(0, -1))
	vectors := [][]float32{{-math.MaxFloat32}, {-2}, {-1}, {-1, -math.MaxFloat32}, {negativeZero}, {0}, {0, -1}, {0, 0}, {1}}
	for _, a := range vectors {
		for _, b := range vectors {
			require.Equal(t, slices.Compare(a, b), bytes.Compare(appendVectorKey(nil, a), appendVectorKey(nil, b)), "%v, %v", a, b)
		}
	}
}

func TestMalformedBinaryVectors(t *testing.T) {
	for data, message := range map[string]string{
		"\x00\x01\x00":                         "insufficient data",
		"\x00\x00\x00\x00":                     "at least 1 dimension",
		"\x3e\x81\x00\x00":                     "more than 16000 dimensions",
		"\x00\x01\x00\x07\x00\x00\x00\x00":     "expected unused to be 0, not 7",
		"\x00\x02\x00\x00\x00\x00\x00\x00":     "insufficient data",
		"\x00\x01\x00\x00\x7f\xc0\x00\x00":     "NaN not allowed",
		"\x00\x01\x00\x00\xff\x80\x00\x00":     "infinite value not allowed",
		"\x00\x01\x00\x00\x00\x00\x00\x00\x00": "incorrect binary data format",
	} {
		_, err := parseVectorBinary(nil, []byte(data))
		require.ErrorContains(t, err, message)
	}
}

func FuzzVectorText(f *testing.F) {
	for _, seed := range []string{"[1,2]", " [ -.5e-3 , 0x1.8 ] ", "[1e,2,3]", "[1e+5,0X1p3,0]", "[-nan]", "[1]x,", "[16777217,1e-45,0]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for i := range text {
			checkShortDecimal(t, text[i:])
		}
		checkLeading(t, append(bytes.Repeat(text, 3), make([]byte, 64)...))
		v, err := VectorSpace.parseDense(nil, text)
		if err != nil {
			return
		}
		fromText, err := VectorSpace.parseDense(nil, appendVectorText(nil, nil, v))
		require.NoError(t, err)
		fromBinary, err := parseVectorBinary(nil, appendVectorBinary(nil, nil, v))
		require.NoError(t, err)
		require.Equal(t, [][]float32{v, v}, [][]float32{fromText, fromBinary})
	})
}

func BenchmarkVectorText(b *testing.B) {
	v, r := make([]float32, VectorSpace.maxDimensions), rand.New(rand.NewPCG(6, 0))
	for i := range v {
		v[i] = float32(r.NormFloat64() / 20)
	}
	text := appendVectorText(nil, nil, v)
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			_, _ = VectorSpace.parseDense(nil, text)
		}
	})
	b.Run("print", func(b *testing.B) {
		for b.Loop() {
			text = appendVectorText(nil, text[:0], v)
		}
	})
}
