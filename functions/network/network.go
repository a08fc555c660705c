// Package network holds the functions, operators and casts of inet and cidr.
//
// Invariant: every function that returns a cidr clears the bits past its prefix.
package network

import (
	"net"
	"net/netip"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/aggregate"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Functions is the family's table.
var Functions = slices.Concat(
	functions.Comparisons("network_", types.Inet), aggregate.MinMax(types.Inet),
	textCasts(types.Inet), textCasts(types.Cidr), networks, arithmetic, abbreviations,
)

var networks = []functions.Builtin{
	functions.Relabel(types.Cidr, types.Inet, functions.Implicit),
	functions.Pure1("cidr", types.Inet, types.Cidr, netip.Prefix.Masked).Cast(functions.Assignment),
	functions.Pure1("network", types.Inet, types.Cidr, netip.Prefix.Masked),
	functions.Pure1("text", types.Inet, types.Text, withLength),
	functions.Pure1("host", types.Inet, types.Text, host),
	functions.Pure1("masklen", types.Inet, types.Int4, func(v netip.Prefix) int32 { return int32(v.Bits()) }),
	functions.Pure1("family", types.Inet, types.Int4, family),
	functions.Pure1("netmask", types.Inet, types.Inet, netmask),
	functions.Pure1("hostmask", types.Inet, types.Inet, func(v netip.Prefix) netip.Prefix { return not(netmask(v)) }),
	functions.Pure1("broadcast", types.Inet, types.Inet, broadcast),
	functions.Strict2("set_masklen", types.Inet, types.Int4, types.Inet, setLength),
	functions.Strict2("set_masklen", types.Cidr, types.Int4, types.Cidr, func(v netip.Prefix, length int32) (netip.Prefix, error) {
		v, err := setLength(v, length)
		return v.Masked(), err
	}),
	functions.Strict2("inet_merge", types.Inet, types.Inet, types.Cidr, merge),
	relation("inet_same_family", sameFamily),
	relation("network_overlap", netip.Prefix.Overlaps).Operator("&&"),
	relation("network_sub", func(a, b netip.Prefix) bool { return a.Bits() > b.Bits() && a.Overlaps(b) }).Operator("<<"),
	relation("network_subeq", func(a, b netip.Prefix) bool { return a.Bits() >= b.Bits() && a.Overlaps(b) }).Operator("<<="),
	relation("network_sup", func(a, b netip.Prefix) bool { return a.Bits() < b.Bits() && a.Overlaps(b) }).Operator(">>"),
	relation("network_supeq", func(a, b netip.Prefix) bool { return a.Bits() <= b.Bits() && a.Overlaps(b) }).Operator(">>="),
}

func relation(name string, holds func(a, b netip.Prefix) bool) functions.Builtin {
	return functions.Pure2(name, types.Inet, types.Inet, types.Bool, holds)
}

// textCasts differ from output in that they always show the prefix length.
func textCasts(t types.Of[netip.Prefix]) (rows []functions.Builtin) {
	for _, text := range []types.Of[string]{types.Text, types.Varchar, types.Bpchar} {
		rows = append(rows, functions.Pure1("", t, text, withLength).Cast(functions.Assignment))
	}
	return rows
}

func withLength(v netip.Prefix) string { return string(types.Cidr.Def().AppendText(nil, nil, v)) }

func host(v netip.Prefix) string { return string(types.AppendAddress(nil, v.Addr())) }

func family(v netip.Prefix) int32 {
	if v.Addr().Is4() {
		return 4
	}
	return 6
}

func sameFamily(a, b netip.Prefix) bool { return family(a) == family(b) }

func netmask(v netip.Prefix) netip.Prefix {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(v.Bits(), v.Addr().BitLen()))
	return netip.PrefixFrom(mask, mask.BitLen())
}

func broadcast(v netip.Prefix) netip.Prefix {
	return netip.PrefixFrom(combine(v, netmask(v), func(a, mask byte) byte { return a | ^mask }).Addr(), v.Bits())
}

// setLength takes -1 for the whole address.
func setLength(v netip.Prefix, length int32) (netip.Prefix, error) {
	if length == -1 {
		length = int32(v.Addr().BitLen())
	}
	if v = netip.PrefixFrom(v.Addr(), int(length)); !v.IsValid() {
		return v, pgerr.New(pgerr.InvalidParameterValue, "invalid mask length: %d", length)
	}
	return v, nil
}

// merge returns the smallest network that holds both.
func merge(a, b netip.Prefix) (netip.Prefix, error) {
	if !sameFamily(a, b) {
		return a, pgerr.New(pgerr.InvalidParameterValue, "cannot merge addresses from different families")
	}
	for a.Bits() > b.Bits() || !a.Contains(b.Addr()) {
		a = netip.PrefixFrom(a.Addr(), a.Bits()-1)
	}
	return a.Masked(), nil
}
