import asyncio
import datetime
import decimal
import json
import uuid

import asyncpg
from pgvector import Vector
from pgvector.asyncpg import register_vector
from shared import COLUMNS, COLUMNS_QUERY, DOCS, NEAREST_PETS, QUERY, SCHEMA, URL, raises, same


async def load(conn):
    await conn.copy_records_to_table("docs", records=DOCS[:2], columns=("slug", "topic", "embedding"))
    await conn.executemany(
        """INSERT INTO docs (slug, topic, embedding, meta) VALUES ($1, $2, $3, $4)
           ON CONFLICT (slug) DO UPDATE SET meta = excluded.meta""",
        [(*doc, json.dumps({"topic": doc[1]})) for doc in DOCS],
    )


async def search(conn):
    nearest = await conn.prepare("SELECT slug FROM docs WHERE meta->>'topic' = ANY($1) ORDER BY embedding <=> $2 LIMIT $3")
    same([parameter.name for parameter in nearest.get_parameters()], ["text[]", "vector", "int8"])
    same([row["slug"] for row in await nearest.fetch(["pets"], QUERY, 2)], NEAREST_PETS)
    async with conn.transaction():
        same([row["slug"] async for row in nearest.cursor(["pets"], QUERY, 2, prefetch=1)], NEAREST_PETS)

    batch = await conn.fetch(
        """SELECT (SELECT slug FROM docs ORDER BY embedding <-> query LIMIT 1)
           FROM unnest($1::vector[]) WITH ORDINALITY AS queries (query, position) ORDER BY position""",
        [Vector(vector) for _, _, vector in DOCS],
    )
    same([slug for slug, in batch], [slug for slug, _, _ in DOCS])


async def binary_values(conn):
    await conn.execute("CREATE TYPE mood AS ENUM ('calm', 'keen'); CREATE DOMAIN score AS int CHECK (VALUE > 0)")
    for kind, value in {
        "numeric": decimal.Decimal("-12345.06700"),
        "date": datetime.date(1999, 12, 31),
        "timestamptz": datetime.datetime(2024, 2, 29, 1, 2, 3, 4, datetime.UTC),
        "interval": datetime.timedelta(days=3, seconds=5),
        "uuid": uuid.uuid4(),
        "bytea": b"\0\xff",
        "int[]": [[1, None], [3, 4]],
        "mood[]": ["keen", "calm"],
        "score": 7,
    }.items():
        same(await conn.fetchval(f"SELECT $1::{kind}", value), value)


async def undo(conn):
    with raises(asyncpg.UniqueViolationError):
        async with conn.transaction(isolation="serializable"):
            await conn.execute("DELETE FROM docs WHERE slug = 'dog'")
            await conn.execute("UPDATE docs SET slug = 'cat' WHERE slug = 'fish'")
    with raises(TimeoutError):
        await conn.execute("DELETE FROM docs; SELECT pg_sleep(600)", timeout=0.2)
    same(await conn.fetchval("SELECT count(*) FROM docs"), 5)


async def introspect(conn):
    same([tuple(row) for row in await conn.fetch(COLUMNS_QUERY)], COLUMNS)


async def main():
    conn = await asyncpg.connect(URL)
    await conn.execute(SCHEMA)
    await conn.close()
    async with asyncpg.create_pool(URL, min_size=2, max_size=2, init=register_vector) as pool:
        for step in (load, search, binary_values, undo, introspect):
            async with pool.acquire() as conn:
                await step(conn)


asyncio.run(main())
