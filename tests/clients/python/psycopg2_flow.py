import io

import numpy as np
import psycopg2
from pgvector.psycopg2 import register_vector
from psycopg2 import errors
from psycopg2.extras import Json, execute_values
from shared import COLUMNS, COLUMNS_QUERY, DOCS, NEAREST_PETS, QUERY, SCHEMA, URL, raises, same

conn = psycopg2.connect(URL)
cursor = conn.cursor()
cursor.execute(SCHEMA)
register_vector(conn, arrays=True)


def fetch(query, *parameters):
    cursor.execute(query, parameters)
    return cursor.fetchall()


cursor.copy_from(io.StringIO("cat\tpets\t\\N\n"), "docs", columns=("slug", "topic", "embedding"))
execute_values(
    cursor,
    """INSERT INTO docs (slug, topic, meta, embedding) VALUES %s
       ON CONFLICT (slug) DO UPDATE SET meta = excluded.meta, embedding = excluded.embedding""",
    [(slug, topic, Json({"path": f"{topic}\\{slug}"}), np.array(vector)) for slug, topic, vector in DOCS],
)
same(cursor.rowcount, 5)
conn.commit()

for query in (np.array(QUERY), QUERY):
    rows = fetch("SELECT slug, meta FROM docs WHERE topic IN %s ORDER BY embedding <=> %s::vector LIMIT 2", ("pets",), query)
    same(rows, [(slug, {"path": f"pets\\{slug}"}) for slug in NEAREST_PETS])
[(vectors,)] = fetch("SELECT array_agg(embedding ORDER BY id) FROM docs")
same([vector.tolist() for vector in vectors], [vector for _, _, vector in DOCS])

with conn.cursor("pages") as pages:
    pages.itersize = 2
    pages.execute("SELECT slug FROM docs ORDER BY slug")
    same([slug for slug, in pages], sorted(slug for slug, _, _ in DOCS))

export = io.StringIO()
cursor.copy_expert("COPY (SELECT slug, embedding FROM docs WHERE id = 1) TO STDOUT WITH CSV HEADER", export)
same(export.getvalue(), 'slug,embedding\ncat,"[1,0,0]"\n')

cursor.execute("DELETE FROM docs")
with raises(errors.NotNullViolation) as caught:
    cursor.execute("INSERT INTO docs (slug) VALUES ('lost')")
same((caught.error.diag.table_name, caught.error.diag.column_name), ("docs", "topic"))
with raises(errors.InFailedSqlTransaction):
    fetch("SELECT 1")
conn.rollback()

conn.set_session(readonly=True, autocommit=True)
same(fetch("SELECT count(*) FROM docs"), [(5,)])
with raises(errors.ReadOnlySqlTransaction):
    cursor.execute("DELETE FROM docs")

same(fetch(COLUMNS_QUERY), COLUMNS)
