package isolation_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/pgerr"
)

var levels = []string{"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"}

// crowd is sessions of one database that work at once.
type crowd struct {
	t *testing.T
	*session
	join func() *session
}

func newCrowd(t *testing.T, setup string) crowd {
	t.Parallel()
	config := database(t)
	c := crowd{t, connect(t, config), func() *session { return connect(t, config) }}
	c.must(t, setup)
	return c
}

// each gives every worker a session, and calls it for a number of rounds.
func (c crowd) each(rounds int, workers ...func(*session, *rand.Rand)) {
	var group sync.WaitGroup
	for i, work := range workers {
		s, random := c.join(), rand.New(rand.NewPCG(7, uint64(i)))
		group.Go(func() {
			for round := 0; round < rounds && !c.t.Failed(); round++ {
				work(s, random)
			}
		})
	}
	group.Wait()
}

// attempt runs statements as a transaction, one message each, and reports whether it has committed.
// It may fail for a conflict, or with one of the given codes.
func (c crowd) attempt(s *session, level string, statements []string, allowed ...pgerr.Code) bool {
	for _, sql := range slices.Concat([]string{"BEGIN ISOLATION LEVEL " + level}, statements, []string{"COMMIT"}) {
		_, err := s.run(sql)
		if err == nil {
			continue
		}
		if allowed = append(allowed, pgerr.DeadlockDetected); level != levels[0] {
			allowed = append(allowed, pgerr.SerializationFailure)
		}
		assert.True(c.t, slices.ContainsFunc(allowed, func(code pgerr.Code) bool { return strings.Contains(err.Error(), string(code)) }), "%s: %v", sql, err)
		c.check(s, "ROLLBACK")
		return false
	}
	return true
}

// check is must for any goroutine.
func (c crowd) check(s *session, sql string) string {
	result, err := s.run(sql)
	assert.NoError(c.t, err, sql)
	return result
}

func TestTransfersKeepTheSum(t *testing.T) {
	c := newCrowd(t, "CREATE TABLE account (id int PRIMARY KEY, money int); INSERT INTO account SELECT i, 0 FROM generate_series(0, 2999) i")
	transfer := func(s *session, random *rand.Rand) {
		change := func(by int) string {
			return fmt.Sprintf("UPDATE account SET money = money + %d WHERE id = %d", by, random.IntN(8)*400)
		}
		c.attempt(s, levels[random.IntN(3)], []string{change(5), "SAVEPOINT s", change(99), "ROLLBACK TO s", change(-3), change(-2)})
	}
	bulk := func(s *session, random *rand.Rand) {
		if random.IntN(10) == 0 {
			c.attempt(s, levels[0], []string{"UPDATE account SET money = money + 1", "UPDATE account SET money = money - 2 WHERE id % 2 = 1"})
		}
	}
	audit := func(s *session, _ *rand.Rand) {
		assert.Equal(t, "(0,3000)", c.check(s, "SELECT sum(money), count(DISTINCT id) FROM account"))
	}
	c.each(100, transfer, transfer, transfer, bulk, audit)
	audit(c.session, nil)
}

func TestSerializableTransactionsKeepSomebodyOnCall(t *testing.T) {
	c := newCrowd(t, "CREATE TABLE doctor (id int, on_call bool); INSERT INTO doctor SELECT i, true FROM generate_series(0, 2) i")
	leave := func(s *session, random *rand.Rand) {
		c.attempt(s, levels[2], []string{
			fmt.Sprintf("UPDATE doctor SET on_call = (SELECT count(*) < 2 FROM doctor WHERE on_call) WHERE id = %d", random.IntN(3)),
		})
		assert.Equal(t, "(t)", c.check(s, "SELECT bool_or(on_call) FROM doctor"))
	}
	c.each(150, leave, leave, leave, leave)
}

func TestConsumersTakeEachJobOnce(t *testing.T) {
	c := newCrowd(t, `CREATE TABLE job (id int PRIMARY KEY, runs int); INSERT INTO job SELECT i, 0 FROM generate_series(1, 600) i`)
	consumer := func(policy string) func(*session, *rand.Rand) {
		return func(s *session, _ *rand.Rand) {
			assert.Equal(t, "UPDATE 3", c.check(s,
				"UPDATE job SET runs = runs + 1 WHERE id IN (SELECT id FROM job WHERE runs = 0 ORDER BY -id LIMIT 3 FOR UPDATE"+policy+")"))
		}
	}
	c.each(45, consumer(""), consumer(""), consumer(" SKIP LOCKED"), consumer(" SKIP LOCKED"))
	assert.Equal(t, "(540,1)", c.must(t, "SELECT sum(runs), max(runs) FROM job"))
}

func TestNoChildLosesItsParent(t *testing.T) {
	c := newCrowd(t, `CREATE TABLE parent (id int PRIMARY KEY, n int);
		CREATE TABLE child (a int REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE, b int REFERENCES parent DEFERRABLE)`)
	forms := []string{
		"INSERT INTO parent VALUES (%d, %d)", "INSERT INTO child VALUES (%d, NULL), (%d, NULL)", "INSERT INTO child VALUES (%d, %d)",
		"DELETE FROM parent WHERE id IN (%d, %d)", "UPDATE parent SET id = %d WHERE id = %d", "UPDATE parent SET n = %d WHERE id = %d",
		"UPDATE child SET a = %d WHERE a = %d", "DELETE FROM child WHERE b IN (%d, %d)", "INSERT INTO parent VALUES (%d), (%d) ON CONFLICT DO NOTHING",
	}
	change := func(s *session, random *rand.Rand) {
		statement := func() string { return fmt.Sprintf(forms[random.IntN(len(forms))], random.IntN(5), random.IntN(5)) }
		timing := "SET CONSTRAINTS ALL " + []string{"DEFERRED", "IMMEDIATE"}[random.IntN(2)]
		c.attempt(s, levels[random.IntN(3)], []string{timing, statement(), statement()}, pgerr.ForeignKeyViolation, pgerr.UniqueViolation)
		assert.Equal(t, "(0,0)", c.check(s, `SELECT count(*), (SELECT count(*) - count(DISTINCT id) FROM parent)
			FROM child, LATERAL (VALUES (a), (b)) v (id) WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM parent p WHERE p.id = v.id)`))
	}
	c.each(200, change, change, change, change)
}

// Small whole components make every distance exact, and enough of them give the table a sketch.
const dimensions = 32

func randomVector(random *rand.Rand) (components []int, literal string) {
	for range dimensions {
		components = append(components, random.IntN(41)-20)
	}
	return components, "'" + strings.ReplaceAll(fmt.Sprint(components), " ", ",") + "'"
}

func TestSearchesBesideWritersAreExact(t *testing.T) {
	c := newCrowd(t, fmt.Sprintf(`CREATE EXTENSION vector; CREATE TABLE item (id int PRIMARY KEY, v vector(%d));
		INSERT INTO item SELECT i, ARRAY(SELECT hashtext(i || ' ' || j) %% 20 FROM generate_series(1, %[1]d) j) FROM generate_series(1, 1500) i`, dimensions))
	statement := func(random *rand.Rand) string {
		_, vector := randomVector(random)
		first := random.IntN(2000)
		return []string{
			fmt.Sprintf("INSERT INTO item SELECT i, %s FROM generate_series(%d, %[2]d + 200, 3) i ON CONFLICT DO NOTHING", vector, first),
			fmt.Sprintf("UPDATE item SET v = v * '[-1%s]' WHERE id BETWEEN %d AND %[2]d + 300", strings.Repeat(",-1", dimensions-1), first),
			fmt.Sprintf("DELETE FROM item WHERE id IN (SELECT id FROM item ORDER BY v <-> %s LIMIT 9 FOR UPDATE SKIP LOCKED)", vector),
		}[random.IntN(3)]
	}
	write := func(s *session, random *rand.Rand) {
		for range 5 {
			c.attempt(s, levels[0], []string{statement(random), statement(random)})
		}
	}
	search := func(s *session, random *rand.Rand) {
		c.check(s, "BEGIN ISOLATION LEVEL REPEATABLE READ")
		defer c.check(s, "ROLLBACK")
		query, literal := randomVector(random)
		c.check(s, fmt.Sprintf("INSERT INTO item VALUES (-%d, %s)", s.conn.PID(), literal))
		found := c.check(s, "SELECT id FROM item ORDER BY v <-> "+literal+", id LIMIT 10")
		assert.Equal(t, nearest(t, c.check(s, "SELECT id, v FROM item"), query, 10), found)
	}
	c.each(15, write, write, search, search)
}

// nearest returns the ids of the k rows that are closest to a query, by brute force.
func nearest(t *testing.T, rows string, query []int, k int) string {
	type scored struct{ id, distance int }
	var all []scored
	numbers := strings.FieldsFunc(rows, func(r rune) bool { return strings.ContainsRune("()[], ", r) })
	for row := range slices.Chunk(numbers, 1+dimensions) {
		values := make([]int, len(row))
		for i, text := range row {
			var err error
			values[i], err = strconv.Atoi(text)
			require.NoError(t, err)
		}
		s := scored{id: values[0]}
		for i, x := range values[1:] {
			s.distance += (x - query[i]) * (x - query[i])
		}
		all = append(all, s)
	}
	slices.SortFunc(all, func(a, b scored) int { return cmp.Or(a.distance-b.distance, a.id-b.id) })
	ids := make([]string, k)
	for i := range ids {
		ids[i] = fmt.Sprintf("(%d)", all[i].id)
	}
	return strings.Join(ids, " ")
}
