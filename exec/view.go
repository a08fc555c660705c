package exec

import (
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// sessionView is a session as functions and codecs see it: a functions.Session and a types.Resolver.
type sessionView struct{ s *Session }

func (v sessionView) Notify(notice *pgerr.Error) { v.s.notify(notice) }
func (v sessionView) PID() int32                 { return v.s.pid }
func (v sessionView) Database() string           { return v.s.database }
func (v sessionView) SearchPath() []string       { return v.s.searchPath() }

func (v sessionView) Setting(name string) (string, error) {
	setting, err := v.s.setting(name)
	return setting.Value, err
}

func (v sessionView) Set(name string, value *string, local bool) error {
	return v.s.set(name, value, local)
}

func (v sessionView) TypeByOID(oid types.OID) *types.Type { return v.s.tx.Catalog().TypeByOID(oid) }

func (v sessionView) TypeByName(text string) (*types.Type, error) {
	return v.s.bindEnv().TypeByName(text)
}

func (v sessionView) TypeName(t *types.Type, typmod types.Typmod) string {
	return v.s.bindEnv().TypeName(t, typmod)
}

func (v sessionView) RelationByName(text string) (types.OID, error) {
	return v.s.bindEnv().RelationByName(text)
}

func (v sessionView) RelationName(oid types.OID) string { return v.s.bindEnv().RelationName(oid) }

func (v sessionView) ObjectByName(alias types.OID, text string) (types.OID, error) {
	return v.s.system().ObjectByName(alias, text)
}

func (v sessionView) ObjectName(alias, oid types.OID) string {
	return v.s.system().ObjectName(alias, oid)
}
