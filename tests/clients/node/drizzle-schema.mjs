import { relations, sql } from "drizzle-orm";
import * as pg from "drizzle-orm/pg-core";

export const status = pg.pgEnum("status", ["draft", "live"]);

export const topics = pg.pgTable("topics", {
  id: pg.integer().primaryKey().generatedAlwaysAsIdentity(),
  name: pg.varchar({ length: 20 }).notNull().unique(),
});

export const docs = pg.pgTable(
  "docs",
  {
    id: pg.serial().primaryKey(),
    key: pg.uuid().defaultRandom(),
    slug: pg.text().notNull().unique(),
    topic: pg.varchar({ length: 20 }).references(() => topics.name, { onDelete: "cascade" }),
    status: status().default("draft"),
    views: pg.integer().notNull().default(0),
    meta: pg.jsonb().default({}),
    created: pg.timestamp({ withTimezone: true }).defaultNow(),
    embedding: pg.vector({ dimensions: 3 }),
  },
  (docs) => [
    pg.index("docs_near").using("hnsw", docs.embedding.op("vector_cosine_ops")),
    pg.index("docs_recent").on(docs.topic, docs.created.desc()),
    pg.check("docs_views", sql`views >= 0`),
  ],
);

export const topicRelations = relations(topics, ({ many }) => ({ docs: many(docs) }));
export const docRelations = relations(docs, ({ one }) => ({
  about: one(topics, { fields: [docs.topic], references: [topics.name] }),
}));
