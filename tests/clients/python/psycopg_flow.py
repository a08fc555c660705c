import numpy as np
import psycopg
from pgvector.psycopg import register_vector
from psycopg import errors
from psycopg.types.json import Jsonb
from shared import COLUMNS, COLUMNS_QUERY, DOCS, NEAREST_PETS, QUERY, SCHEMA, URL, raises, same

conn = psycopg.connect(URL, autocommit=True)
conn.execute(SCHEMA)
register_vector(conn)


def count():
    return conn.execute("SELECT count(*) FROM docs").fetchone()[0]


# Load with binary COPY, then upsert in a pipeline.
with conn.cursor().copy("COPY docs (slug, topic, embedding) FROM STDIN (FORMAT binary)") as copy:
    copy.set_types(["text", "varchar", "vector"])
    for slug, topic, _ in DOCS[:2]:
        copy.write_row((slug, topic, [0, 0, 1]))
conn.cursor().executemany(
    """INSERT INTO docs (slug, topic, meta, embedding) VALUES (%s, %s, %s, %s)
       ON CONFLICT (slug) DO UPDATE SET meta = excluded.meta, embedding = excluded.embedding""",
    [(slug, topic, Jsonb({"topic": topic}), np.array(vector)) for slug, topic, vector in DOCS],
)
same(count(), 5)

# Search with text and binary results, unprepared and prepared, by an array and by a list.
search = "SELECT slug, embedding FROM docs WHERE meta @> %s ORDER BY embedding <=> %s::vector LIMIT %s"
for binary in (False, True):
    for query in (np.array(QUERY), QUERY):
        rows = conn.execute(search, (Jsonb({"topic": "pets"}), query, 2), binary=binary, prepare=binary).fetchall()
        same([slug for slug, _ in rows], NEAREST_PETS)
        same(rows[1][1].tolist(), DOCS[1][2])

with conn.transaction(), conn.cursor("pages") as pages:
    pages.execute("SELECT slug FROM docs ORDER BY embedding <-> %s", (np.array(QUERY),))
    same([pages.fetchmany(2), pages.fetchone()], [[("car",), ("cat",)], ("dog",)])

with conn.cursor().copy("COPY (SELECT slug, embedding FROM docs ORDER BY slug) TO STDOUT (FORMAT binary)") as copy:
    copy.set_types(["text", "vector"])
    same([(slug, vector.tolist()) for slug, vector in copy.rows()], sorted((d[0], d[2]) for d in DOCS))

# A savepoint contains an error; a rollback and a failed pipeline undo their work.
with conn.transaction(force_rollback=True):
    conn.execute("DELETE FROM docs WHERE topic = ANY(%s)", (["travel"],))
    with raises(errors.UniqueViolation) as caught, conn.transaction():
        conn.execute("INSERT INTO docs (slug, topic) VALUES ('cat', 'pets')")
    same(caught.error.diag.constraint_name, "docs_slug_key")
    same(count(), 3)
with raises(errors.DataException), conn.pipeline():
    conn.execute("DELETE FROM docs")
    conn.execute("INSERT INTO docs (slug, topic, embedding) VALUES ('flat', 'pets', %s)", (np.array([1, 2]),))
same(count(), 5)

same(conn.execute(COLUMNS_QUERY).fetchall(), COLUMNS)
same(conn.execute("SELECT topic FROM docs").description[0].display_size, 20)

conn.execute("LISTEN changes")
with psycopg.connect(URL) as other:
    other.execute("SELECT pg_notify('changes', %s)", ("cat",))
same([n.payload for n in conn.notifies(timeout=30, stop_after=1)], ["cat"])
