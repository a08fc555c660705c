import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { cosineDistance, eq, sql, TransactionRollbackError } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { migrate } from "drizzle-orm/node-postgres/migrator";
import * as schema from "./drizzle-schema.mjs";
import { docs as corpus, match, nearestPets, query, rejects, same, slugs, url } from "./shared.mjs";

const { docs, topics } = schema;
const kit = (...args) => execFileSync("drizzle-kit", [...args, "--dialect=postgresql"], { encoding: "utf8" });
const db = drizzle(url, { schema });

await db.execute(sql`CREATE EXTENSION vector`);
kit("generate", "--schema=drizzle-schema.mjs", "--out=migrations");
await migrate(db, { migrationsFolder: "migrations" });

await db.insert(topics).values([{ name: "pets" }, { name: "travel" }]);
await db.insert(docs).values({ slug: "cat", topic: "pets", status: "live" });
await db.insert(docs).values(corpus).onConflictDoUpdate({ target: docs.slug, set: { embedding: sql`excluded.embedding` } });

const distance = cosineDistance(docs.embedding, query);
same(slugs(await db.select().from(docs).where(eq(docs.topic, "pets")).orderBy(distance).limit(2)), nearestPets);
const nested = await db.query.topics.findMany({
  columns: { name: true },
  orderBy: topics.name,
  with: { docs: { columns: { slug: true, status: true }, orderBy: distance, limit: 1 } },
});
same(nested, [
  { name: "pets", docs: [{ slug: "cat", status: "live" }] },
  { name: "travel", docs: [{ slug: "car", status: "draft" }] },
]);

const undone = db.transaction(async (tx) => {
  await tx.delete(topics).where(eq(topics.name, "pets"));
  same(await tx.$count(docs), 2);
  tx.rollback();
});
await rejects(undone, TransactionRollbackError);
same(await db.$count(docs), 5);
await db.$client.end();

match(kit("push", "--schema=drizzle-schema.mjs", `--url=${url}`, "--verbose"), /No changes detected/);
kit("pull", "--out=pulled", `--url=${url}`);
const pulled = readFileSync("pulled/schema.ts", "utf8");
match(pulled, /id: serial\(\).primaryKey\(\)/);
match(pulled, /embedding: vector\({ dimensions: 3 }\)/);
match(pulled, /using\("hnsw", table.embedding.*op\("vector_cosine_ops"\)/);
match(pulled, /check\("docs_views", sql`views >= 0`\)/);
match(pulled, /onDelete\("cascade"\)/);
