import pandas as pd
import sqlalchemy as sa
from pgvector.sqlalchemy import Vector
from shared import DOCS, NEAREST_PETS, QUERY, raises, same
from sqlalchemy.dialects.postgresql import insert
from tables import engine

docs = pd.DataFrame(DOCS, columns=["slug", "topic", "embedding"]).assign(
    views=range(5),
    score=[0.1, None, 1e300, -2.5, 3.0],
    public=[True, False, True, True, False],
    created=pd.date_range("2024-02-27 12:30", periods=5, tz="UTC", unit="us"),
)
options = dict(name="docs", con=engine, index=False, dtype={"embedding": Vector(3)})


def upsert(table, conn, keys, rows):
    statement = insert(table.table).values([dict(zip(keys, row)) for row in rows])
    return conn.execute(statement.on_conflict_do_update(index_elements=["slug"], set_=statement.excluded)).rowcount


docs.to_sql(**options, method="multi")
docs[:2].assign(views=-1).to_sql(**options, if_exists="replace")
with engine.begin() as conn:
    conn.execute(sa.text("ALTER TABLE docs ADD PRIMARY KEY (slug)"))
docs.to_sql(**options, if_exists="append", method=upsert)

# The second chunk repeats a key, which undoes the first.
with raises(pd.errors.DatabaseError):
    docs[:2].assign(slug=["new", "cat"]).to_sql(**options, if_exists="append", chunksize=1)

stored = pd.read_sql_table("docs", engine).sort_values("views", ignore_index=True)
pd.testing.assert_frame_equal(stored, docs)

search = sa.text("SELECT slug FROM docs WHERE topic = :topic ORDER BY embedding <=> :query LIMIT 2")
with engine.connect().execution_options(stream_results=True) as conn:
    chunks = pd.read_sql(search, conn, params={"topic": "pets", "query": str(QUERY)}, chunksize=1)
    same([chunk.slug[0] for chunk in chunks], NEAREST_PETS)
