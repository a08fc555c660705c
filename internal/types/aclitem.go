package types

import (
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// ACLItem is the privileges that one role has from another, written as grantee=letters/grantor.
// PostgreSQL has no binary form for it, so here that is the text.
var ACLItem = Define(Def[acl.Item]{
	OID: 1033, ArrayOID: 1034, Name: "aclitem", usesResolver: true, Category: UserCategory, Len: 16,
	ParseText: parseACLItem, AppendText: appendACLItem, ParseBinary: parseACLItem, AppendBinary: appendACLItem,
	AppendKey: func(dst []byte, item acl.Item) []byte {
		dst = binary.BigEndian.AppendUint64(dst, uint64(item.Grantee)<<32|uint64(item.Grantor))
		return binary.BigEndian.AppendUint32(dst, uint32(item.Privileges)<<16|uint32(item.Grantable))
	},
})

const aclName = `(?:(?:"[^"]*")|[\w\x{80}-\x{10FFFF}])*`

var (
	bareACLName = regexp.MustCompile(`^\w+$`)
	// aclSyntax matches any text. Its groups are a key word or the grantee, the grantee, the equals sign,
	// the letters, the slash, the grantor and what is left over.
	aclSyntax = regexp.MustCompile(`(?s)^\s*(` + aclName + `)\s*(` + aclName + `)\s*(=?)([A-Za-z*]*)(?:(/)\s*(` + aclName + `))?\s*(.*)$`)
)

func parseACLItem(ctx *Context, text []byte) (item acl.Item, err error) {
	invalid := func(format string, args ...any) *pgerr.Error {
		return pgerr.New(pgerr.InvalidTextRepresentation, format, args...)
	}
	parts := aclSyntax.FindStringSubmatch(string(text))
	grantee, second, equals, letters, slash, grantor, rest := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6], parts[7]
	if second != "" || equals == "" {
		if grantee != "group" && grantee != "user" {
			return item, invalid(`unrecognized key word: "%s"`, unquoteRole(grantee)).WithHint(`ACL key word must be "group" or "user".`)
		}
		if grantee = second; grantee == "" {
			return item, invalid("missing name").WithHint(`A name must follow the "group" or "user" key word.`)
		}
	}
	if equals == "" {
		return item, invalid(`missing "=" sign`)
	}
	if item.Privileges, item.Grantable, err = parseACLLetters(letters); err != nil {
		return item, err
	}
	if item.Grantee, err = parseRole(ctx, grantee, acl.Public); err != nil {
		return item, err
	}
	if slash != "" && grantor == "" {
		return item, invalid(`a name must follow the "/" sign`)
	}
	if item.Grantor, err = parseRole(ctx, grantor, acl.Bootstrap); err == nil && rest != "" {
		err = invalid("extra garbage at the end of the ACL specification")
	}
	return item, err
}

func parseACLLetters(letters string) (privileges, grantable acl.Privileges, err error) {
	var last acl.Privileges
	for _, letter := range letters {
		switch bit := strings.IndexRune(acl.Letters, letter); {
		case letter == '*':
			grantable |= last
		case bit < 0:
			return 0, 0, pgerr.New(pgerr.InvalidTextRepresentation, `invalid mode character: must be one of "%s"`, acl.Letters)
		default:
			last = 1 << bit
			privileges |= last
		}
	}
	return privileges, grantable, nil
}

var roleUnquoter = strings.NewReplacer(`""`, `"`, `"`, "")

func unquoteRole(written string) string {
	if len(written) > 1 && written[0] == '"' && written[len(written)-1] == '"' {
		written = written[1 : len(written)-1]
	}
	return roleUnquoter.Replace(written)
}

func quoteRole(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// parseRole also takes a number, which is how a role that has been dropped is written.
func parseRole(ctx *Context, written string, absent OID) (OID, error) {
	name := unquoteRole(written)
	if name == "" {
		return absent, nil
	}
	if ctx.Types == nil {
		return parseOID(ctx, []byte(name))
	}
	oid, err := ctx.Types.ObjectByName(RegRole.OID, quoteRole(name))
	if number, notNumber := strconv.ParseUint(name, 10, 32); err != nil && notNumber == nil {
		return OID(number), nil
	}
	return oid, err
}

func appendACLItem(ctx *Context, dst []byte, item acl.Item) []byte {
	if item.Grantee != acl.Public {
		dst = appendRole(ctx, dst, item.Grantee)
	}
	dst = append(dst, '=')
	for bit := range len(acl.Letters) {
		if item.Privileges&(1<<bit) != 0 {
			dst = append(dst, acl.Letters[bit])
		}
		if item.Grantable&(1<<bit) != 0 {
			dst = append(dst, '*')
		}
	}
	return appendRole(ctx, append(dst, '/'), item.Grantor)
}

// appendRole quotes less than SQL does: neither a key word nor a capital letter needs it.
func appendRole(ctx *Context, dst []byte, role OID) []byte {
	if role == acl.Public {
		return append(dst, '0')
	}
	name := unquoteRole(string(RegRole.Def().AppendText(ctx, nil, role)))
	if !bareACLName.MatchString(name) {
		name = quoteRole(name)
	}
	return append(dst, name...)
}
