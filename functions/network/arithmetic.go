package network

import (
	"math/big"
	"net/netip"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var arithmetic = []functions.Builtin{
	functions.Pure1("inetnot", types.Inet, types.Inet, not).Operator("~"),
	bitwise("and", func(a, b byte) byte { return a & b }).Operator("&"),
	bitwise("or", func(a, b byte) byte { return a | b }).Operator("|"),
	functions.Strict2("inetpl", types.Inet, types.Int8, types.Inet, add).Operator("+"),
	functions.Strict2("int8pl_inet", types.Int8, types.Inet, types.Inet, func(n int64, v netip.Prefix) (netip.Prefix, error) {
		return add(v, n)
	}).Operator("+"),
	functions.Strict2("inetmi_int8", types.Inet, types.Int8, types.Inet, func(v netip.Prefix, n int64) (netip.Prefix, error) {
		return add(v, -n)
	}).Operator("-"),
	functions.Strict2("inetmi", types.Inet, types.Inet, types.Int8, subtract).Operator("-"),
}

// combine joins addresses of one family byte by byte, and keeps the longer prefix.
func combine(a, b netip.Prefix, op func(a, b byte) byte) netip.Prefix {
	result := a.Addr().AsSlice()
	for i, other := range b.Addr().AsSlice() {
		result[i] = op(result[i], other)
	}
	address, _ := netip.AddrFromSlice(result)
	return netip.PrefixFrom(address, max(a.Bits(), b.Bits()))
}

func not(v netip.Prefix) netip.Prefix { return combine(v, v, func(a, _ byte) byte { return ^a }) }

func differentSizes(verb string) error {
	return pgerr.New(pgerr.InvalidParameterValue, "cannot %s inet values of different sizes", verb)
}

func bitwise(name string, op func(a, b byte) byte) functions.Builtin {
	return functions.Strict2("inet"+name, types.Inet, types.Inet, types.Inet, func(a, b netip.Prefix) (netip.Prefix, error) {
		if !sameFamily(a, b) {
			return a, differentSizes(strings.ToUpper(name))
		}
		return combine(a, b, op), nil
	})
}

func number(v netip.Prefix) *big.Int { return new(big.Int).SetBytes(v.Addr().AsSlice()) }

func outOfRange() error { return pgerr.New(pgerr.NumericValueOutOfRange, "result is out of range") }

func add(v netip.Prefix, n int64) (netip.Prefix, error) {
	sum := new(big.Int).Add(number(v), big.NewInt(n))
	if sum.Sign() < 0 || sum.BitLen() > v.Addr().BitLen() {
		return v, outOfRange()
	}
	address, _ := netip.AddrFromSlice(sum.FillBytes(v.Addr().AsSlice()))
	return netip.PrefixFrom(address, v.Bits()), nil
}

func subtract(a, b netip.Prefix) (int64, error) {
	if !sameFamily(a, b) {
		return 0, differentSizes("subtract")
	}
	difference := new(big.Int).Sub(number(a), number(b))
	if !difference.IsInt64() {
		return 0, outOfRange()
	}
	return difference.Int64(), nil
}
