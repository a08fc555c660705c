package types

import (
	"encoding/hex"
	"hash/maphash"
	"math"
	"net/netip"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
)

// Inet is a host address with the length of its network's prefix. Cidr is a network, so the bits
// past its prefix are zero.
var (
	Inet = defineNetwork(869, 1041, "inet", false)
	Cidr = defineNetwork(650, 651, "cidr", true)
)

// The address families of the binary form.
const familyIPv4, familyIPv6 = 2, 3

func defineNetwork(oid, arrayOID OID, name string, isCidr bool) Of[netip.Prefix] {
	return Define(Def[netip.Prefix]{
		OID: oid, ArrayOID: arrayOID, Name: name, Category: NetworkCategory, Preferred: !isCidr,
		ParseText: func(_ *Context, text []byte) (netip.Prefix, error) {
			v, ok := parseNetwork(raw.String(text), isCidr)
			switch {
			case !ok:
				return v, invalidText(name, text)
			case isCidr && v != v.Masked():
				return v, pgerr.New(pgerr.InvalidTextRepresentation, `invalid cidr value: "%s"`, string(text)).WithDetail(hostBitsSet)
			}
			return v, nil
		},
		AppendText: func(_ *Context, dst []byte, v netip.Prefix) []byte {
			if dst = AppendAddress(dst, v.Addr()); isCidr || !v.IsSingleIP() {
				dst = strconv.AppendInt(append(dst, '/'), int64(v.Bits()), 10)
			}
			return dst
		},
		ParseBinary: func(_ *Context, data []byte) (netip.Prefix, error) { return parseNetworkBinary(data, name, isCidr) },
		AppendBinary: func(_ *Context, dst []byte, v netip.Prefix) []byte {
			dst = append(dst, addressFamily(v), byte(v.Bits()), byte(branchless.OneIf(isCidr)), byte(v.Addr().BitLen()/8))
			return append(dst, v.Addr().AsSlice()...)
		},
		AppendKey: func(dst []byte, v netip.Prefix) []byte {
			network, host := v.Masked().Addr().As16(), v.Addr().As16()
			dst = append(append(dst, addressFamily(v)), network[:]...)
			return append(append(dst, byte(v.Bits())), host[:]...)
		},
		Compare: netip.Prefix.Compare,
		Hash:    func(v netip.Prefix) uint64 { return maphash.Comparable(hashSeed, v) },
	})
}

const hostBitsSet = "Value has bits set to right of mask."

// HostAddress returns the inet value for an address, and whether that is valid.
func HostAddress(address netip.Addr) (netip.Prefix, bool) {
	address = address.Unmap()
	return netip.PrefixFrom(address, address.BitLen()), address.IsValid()
}

func addressFamily(v netip.Prefix) byte {
	if v.Addr().Is4() {
		return familyIPv4
	}
	return familyIPv6
}

// AppendAddress appends an address without a prefix length. Unlike Go, PostgreSQL writes the end of
// an IPv4-compatible address in dotted form.
func AppendAddress(dst []byte, address netip.Addr) []byte {
	if b := address.As16(); address.Is6() && [12]byte(b[:12]) == [12]byte{} && b[12]|b[13] != 0 {
		return netip.AddrFrom4([4]byte(b[12:])).AppendTo(append(dst, "::"...))
	}
	return address.AppendTo(dst)
}

func parseNetwork(text string, isCidr bool) (netip.Prefix, bool) {
	host, length, hasLength := strings.Cut(text, "/")
	if strings.Contains(host, ":") {
		if !hasLength {
			text += "/128"
		}
		v, err := netip.ParsePrefix(text)
		return v, err == nil
	}
	octets, ok := appendOctets(make([]byte, 0, 4), host, isCidr)
	if !ok {
		return netip.Prefix{}, false
	}
	bits := 32
	if hasLength {
		n, err := strconv.ParseUint(length, 10, 8)
		bits, ok = int(n), err == nil && n <= 32
	} else if isCidr {
		bits = classfulLength(octets)
	}
	var address [4]byte
	copy(address[:], octets)
	return netip.PrefixFrom(netip.AddrFrom4(address), bits), ok && (isCidr || bits/8 <= len(octets))
}

// appendOctets reads the one to four leading bytes of an IPv4 address.
func appendOctets(octets []byte, host string, isCidr bool) (_ []byte, ok bool) {
	if isCidr && len(host) > 2 && strings.EqualFold(host[:2], "0x") {
		octets, err := hex.AppendDecode(octets, []byte(host[2:]+"0"[:len(host)%2]))
		return octets, err == nil && len(octets) <= 4
	}
	if !isCidr {
		host = strings.TrimSuffix(host, ".")
	}
	for at := 0; at <= len(host); at++ {
		n, start := 0, at
		for ; at < len(host) && ctype.IsDigit(host[at]) && n <= math.MaxUint8; at++ {
			n = 10*n + int(host[at]-'0')
		}
		if at == start || n > math.MaxUint8 || at < len(host) && host[at] != '.' || len(octets) == 4 {
			return nil, false
		}
		octets = append(octets, byte(n))
	}
	return octets, true
}

// classfulLength is the prefix length that the network's class implies, widened to the octets given.
func classfulLength(octets []byte) int {
	bits := 8
	switch first := octets[0]; {
	case first >= 240:
		bits = 32
	case first == 224 && len(octets) == 1:
		return 4
	case first >= 224:
	case first >= 192:
		bits = 24
	case first >= 128:
		bits = 16
	}
	return max(bits, 8*len(octets))
}

func parseNetworkBinary(data []byte, name string, isCidr bool) (netip.Prefix, error) {
	invalid := func(part string) (netip.Prefix, error) {
		return netip.Prefix{}, pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "%s" value`, part, name)
	}
	r := binaryReader{data: data}
	family, bits, _, size := r.unsigned(1), int(r.unsigned(1)), r.unsigned(1), int(r.unsigned(1))
	wantSize := 4
	if family == familyIPv6 {
		wantSize = 16
	}
	switch {
	case r.short:
		return netip.Prefix{}, r.finish()
	case family != familyIPv4 && family != familyIPv6:
		return invalid("address family")
	case bits > 8*wantSize:
		return invalid("bits")
	case size != wantSize:
		return invalid("length")
	}
	address, _ := netip.AddrFromSlice(r.bytes(size))
	v := netip.PrefixFrom(address, bits)
	if isCidr && !r.short && v != v.Masked() {
		return v, pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid external "cidr" value`).WithDetail(hostBitsSet)
	}
	return v, r.finish()
}
