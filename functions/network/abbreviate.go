package network

import (
	"encoding/binary"
	"net/netip"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var abbreviations = []functions.Builtin{
	functions.Pure1("abbrev", types.Inet, types.Text, func(v netip.Prefix) string { return string(types.Inet.Def().AppendText(nil, nil, v)) }),
	functions.Pure1("abbrev", types.Cidr, types.Text, abbreviate),
}

// abbreviate leaves out the octets or groups that lie wholly past the prefix.
func abbreviate(v netip.Prefix) string {
	var address string
	switch full := host(v); {
	case v.Addr().Is4():
		address = leadingOctets(full, v.Bits())
	case strings.Contains(full, ".") && v.Bits() > 96:
		colon := strings.LastIndexByte(full, ':') + 1
		address = full[:colon] + leadingOctets(full[colon:], max(v.Bits()-96, 16))
	default:
		address = leadingGroups(v.Addr(), max((v.Bits()+15)/16, 2))
	}
	return address + "/" + strconv.Itoa(v.Bits())
}

func leadingOctets(address string, length int) string {
	return strings.Join(strings.Split(address, ".")[:max((length+7)/8, 1)], ".")
}

// leadingGroups writes the first of the longest runs of zeros as two colons, even a run of one.
func leadingGroups(address netip.Addr, count int) string {
	b := address.As16()
	groups := make([]string, count)
	var run, longest, longestEnd int
	for i := range groups {
		groups[i] = strconv.FormatUint(uint64(binary.BigEndian.Uint16(b[2*i:])), 16)
		if run++; groups[i] != "0" {
			run = 0
		} else if run > longest {
			longest, longestEnd = run, i+1
		}
	}
	if longest == 0 {
		return strings.Join(groups, ":")
	}
	return strings.Join(groups[:longestEnd-longest], ":") + "::" + strings.Join(groups[longestEnd:], ":")
}
