import { once } from "node:events";
import { pipeline } from "node:stream/promises";
import pg from "pg";
import copy from "pg-copy-streams";
import Cursor from "pg-cursor";
import pgvector from "pgvector/pg";
import { columns, columnsQuery, docs, nearestPets, query, rejects, same, schema, slugs, url } from "./shared.mjs";

const pool = new pg.Pool({ connectionString: url, statement_timeout: 60_000 });
const client = await pool.connect();
await client.query(schema);
await pgvector.registerTypes(client);
same((await client.query("SHOW statement_timeout")).rows, [{ statement_timeout: "1min" }]);

// COPY data may be split anywhere.
await pipeline(["cat,pe", 'ts,"[0,', '0,1]"\n'], client.query(copy.from("COPY docs (slug, topic, embedding) FROM STDIN CSV")));
for (const { slug, topic, embedding } of docs) {
  await client.query({
    name: "upsert",
    text: `INSERT INTO docs (slug, topic, meta, embedding) VALUES ($1, $2, $3, $4)
           ON CONFLICT (slug) DO UPDATE SET meta = excluded.meta, embedding = excluded.embedding`,
    values: [slug, topic, { topic }, pgvector.toSql(embedding)],
  });
}

const search = "SELECT slug, embedding FROM docs WHERE meta @> $1 AND topic = ANY($2) ORDER BY embedding <=> $3 LIMIT $4";
const values = [{ topic: "pets" }, ["pets", "travel"], pgvector.toSql(query), 2];
const { rows } = await client.query(search, values);
same(slugs(rows), nearestPets);
same(rows[0].embedding, docs[0].embedding);

const cursor = client.query(new Cursor(search, values));
same(slugs([...(await cursor.read(1)), ...(await cursor.read(5))]), nearestPets);
await cursor.close();

await client.query("BEGIN");
same((await client.query("DELETE FROM docs WHERE topic = $1", ["travel"])).rowCount, 2);
await rejects(client.query("UPDATE docs SET slug = 'cat'"), { code: "23505", constraint: "docs_slug_key", table: "docs" });
await client.query("ROLLBACK");
same((await pool.query("SELECT count(*) FROM docs")).rows, [{ count: "5" }]);

same((await client.query(columnsQuery)).rows, [{ columns }]);

await client.query("LISTEN changes");
const [[{ payload }]] = await Promise.all([once(client, "notification"), pool.query("NOTIFY changes, 'cat'")]);
same(payload, "cat");

client.release();
await pool.end();
