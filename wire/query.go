package wire

import (
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// What a Describe or Close message names.
const (
	statementObject = 'S'
	portalObject    = 'P'
)

func (c *conn) query(body []byte) error {
	var m pgproto3.Query
	if err := decode(&m, body); err != nil {
		return err
	}
	return c.session.Query(m.String)
}

// acknowledge sends reply unless err is set.
func (c *conn) acknowledge(reply pgproto3.BackendMessage, err error) error {
	if err == nil {
		c.send(reply)
	}
	return err
}

func (c *conn) parse(body []byte) error {
	var m pgproto3.Parse
	if err := decode(&m, body); err != nil {
		return err
	}
	if err := checkFields(body, len(m.Query)+3+4*len(m.ParameterOIDs), m.Name); err != nil {
		return err
	}
	return c.acknowledge(&pgproto3.ParseComplete{}, c.session.Parse(m.Name, m.Query, m.ParameterOIDs))
}

func decodeBind(m *pgproto3.Bind, body []byte) error {
	if err := decode(m, body); err != nil {
		return err
	}
	size := 6 + 2*len(m.ParameterFormatCodes) + 2*len(m.ResultFormatCodes)
	for _, value := range m.Parameters {
		size += 4 + len(value)
	}
	return checkFields(body, size, m.DestinationPortal, m.PreparedStatement)
}

func (c *conn) bind(body []byte) error {
	var m pgproto3.Bind
	if err := decodeBind(&m, body); err != nil {
		return err
	}
	if answered, err := c.runRepetition(&m); answered || err != nil {
		return err
	}
	err := c.session.Bind(m.DestinationPortal, m.PreparedStatement, m.Parameters, m.ParameterFormatCodes, m.ResultFormatCodes)
	return c.acknowledge(&pgproto3.BindComplete{}, err)
}

func (c *conn) describe(body []byte) (err error) {
	var m pgproto3.Describe
	if err := decode(&m, body); err != nil {
		return err
	}
	if err := checkFields(body, 1, m.Name); err != nil {
		return err
	}
	var d exec.Description
	switch m.ObjectType {
	case statementObject:
		d, err = c.session.DescribeStatement(m.Name)
		err = c.acknowledge(&pgproto3.ParameterDescription{ParameterOIDs: d.Params}, err)
	case portalObject:
		d, err = c.session.DescribePortal(m.Name)
	default:
		err = pgerr.New(pgerr.ProtocolViolation, "invalid DESCRIBE message subtype %d", m.ObjectType)
	}
	if err == nil {
		c.describeRows(d)
	}
	return err
}

func (c *conn) describeRows(d exec.Description) {
	if d.Columns == nil {
		c.send(&pgproto3.NoData{})
	} else {
		c.Describe(d.Columns, d.Formats)
	}
}

func (c *conn) execute(body []byte) error {
	var m pgproto3.Execute
	if err := decode(&m, body); err != nil {
		return err
	}
	if err := checkFields(body, 4, m.Portal); err != nil {
		return err
	}
	suspended, err := c.session.Execute(m.Portal, int(int32(m.MaxRows)))
	if suspended {
		c.send(&pgproto3.PortalSuspended{})
	}
	return err
}

func (c *conn) close(body []byte) error {
	var m pgproto3.Close
	if err := decode(&m, body); err != nil {
		return err
	}
	if err := checkFields(body, 1, m.Name); err != nil {
		return err
	}
	switch m.ObjectType {
	case statementObject:
		c.session.CloseStatement(m.Name)
	case portalObject:
		c.session.ClosePortal(m.Name)
	default:
		return pgerr.New(pgerr.ProtocolViolation, "invalid CLOSE message subtype %d", m.ObjectType)
	}
	c.send(&pgproto3.CloseComplete{})
	return nil
}
