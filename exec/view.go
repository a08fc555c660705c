package exec

import (
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/parse"
)

// sessionView is a session as functions and codecs see it: a functions.Session and a types.Resolver.
type sessionView struct{ s *Session }

func (v sessionView) Notify(notice *pgerr.Error) { v.s.notify(notice) }
func (v sessionView) PID() int32                 { return v.s.pid }
func (v sessionView) User() string               { return v.s.engine.user }
func (v sessionView) Database() string           { return v.s.database }
func (v sessionView) SearchPath() []string       { return v.s.searchPath() }

func (v sessionView) Setting(name string) (string, error) {
	setting, err := v.s.settings.Show(name)
	return setting.Value, err
}

func (v sessionView) Set(name string, value *string, local bool) error {
	return v.s.set(name, value, local)
}

func (v sessionView) TypeByOID(oid types.OID) *types.Type { return v.s.tx.Catalog().TypeByOID(oid) }

func (v sessionView) TypeByName(text string) (*types.Type, error) {
	return typeNames{v.s.bindEnv()}.TypeByName(text)
}

// typeNames is a types.Resolver for one catalog and search path.
type typeNames struct{ env bind.Env }

func (n typeNames) TypeByOID(oid types.OID) *types.Type { return n.env.Catalog.TypeByOID(oid) }

func (n typeNames) TypeByName(text string) (*types.Type, error) {
	name, err := parse.TypeName(text)
	if err != nil {
		return nil, err
	}
	t, _, err := bind.New(n.env, nil).Type(name)
	return t, err
}
