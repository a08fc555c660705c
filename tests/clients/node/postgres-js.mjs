import pgvector from "pgvector";
import postgres from "postgres";
import { columns, columnsQuery, docs, nearestPets, query, rejects, same, schema, slugs, url } from "./shared.mjs";

const sql = postgres(url, { max: 1 });
await sql.unsafe(schema);

const rows = docs.map((doc) => ({ ...doc, meta: { topic: doc.topic }, embedding: pgvector.toSql(doc.embedding) }));
const upsert = (rows) => sql`
  INSERT INTO docs ${sql(rows)} ON CONFLICT (slug) DO UPDATE SET embedding = excluded.embedding RETURNING slug`;
await upsert([{ ...rows[0], embedding: null }]);
same(slugs(await upsert(rows)), slugs(docs));

const search = (filter) => sql`SELECT * FROM docs WHERE ${filter} ORDER BY embedding <=> ${pgvector.toSql(query)} LIMIT ${2}`;
const filters = [sql`topic IN ${sql(["pets", "food"])}`, sql`topic = ANY(${["pets"]})`, sql`meta @> ${{ topic: "pets" }}`];
for (const found of await Promise.all(filters.map(search))) {
  same(slugs(found), nearestPets);
}
const pages = [];
for await (const page of search(filters[0]).cursor(1)) {
  pages.push(slugs(page));
}
same(pages, [["cat"], ["dog"]]);

// The client prepares a statement again when its result changes shape.
await sql`ALTER TABLE docs ADD views int DEFAULT 7`;
same((await search(filters[1]))[0].views, 7);
await sql`ALTER TABLE docs DROP views`;

const pipelined = sql.begin((sql) => [sql`DELETE FROM docs`, sql`INSERT INTO docs (slug) VALUES (${"lost"})`]);
await rejects(pipelined, { code: "23502", column_name: "topic" });
same((await sql`SELECT count(*)::int FROM docs`)[0], { count: 5 });

same((await sql.unsafe(columnsQuery))[0], { columns });
await sql.end();
