// What the Node flows share: the server's address and a tiny corpus.
export { deepEqual as same, match, rejects } from "node:assert/strict";

export const url = process.env.DATABASE_URL;

export const docs = [
  { slug: "cat", topic: "pets", embedding: [1, 0, 0] },
  { slug: "dog", topic: "pets", embedding: [0.75, 0.5, 0] },
  { slug: "fish", topic: "pets", embedding: [0, 1, 0] },
  { slug: "car", topic: "travel", embedding: [1, 0.25, 0] },
  { slug: "ship", topic: "travel", embedding: [0, 0, 1] },
];
export const query = [1, 0.25, 0];
export const nearestPets = ["cat", "dog"];

export const slugs = (rows) => Array.from(rows, (row) => row.slug);

export const schema = `
  CREATE EXTENSION IF NOT EXISTS vector;
  CREATE TABLE docs (
    id serial PRIMARY KEY,
    slug text NOT NULL UNIQUE,
    topic varchar(20) NOT NULL,
    meta jsonb,
    embedding vector(3)
  );
  CREATE INDEX ON docs USING hnsw (embedding vector_cosine_ops)`;

export const columnsQuery = `
  SELECT array_agg(column_name || ' ' || data_type ORDER BY ordinal_position) AS columns
  FROM information_schema.columns WHERE table_schema = current_schema() AND table_name = 'docs'`;
export const columns = ["id integer", "slug text", "topic character varying", "meta jsonb", "embedding USER-DEFINED"];
