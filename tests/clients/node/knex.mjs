import Knex from "knex";
import pgvector from "pgvector/knex";
import { docs, nearestPets, query, rejects, same, slugs, url } from "./shared.mjs";

const migrations = {
  create: {
    async up({ schema, fn }) {
      await schema.createExtensionIfNotExists("vector").createTable("docs", (table) => {
        table.increments();
        table.text("slug").notNullable().unique().comment("The name in links");
        table.enu("topic", ["pets", "travel"]).index();
        table.string("views").defaultTo("0");
        table.uuid("key").defaultTo(fn.uuid());
        table.vector("embedding", 3);
        table.timestamps(true, true);
      });
    },
    down: ({ schema }) => schema.dropTable("docs"),
  },
  retype: {
    up: ({ schema }) => schema.alterTable("docs", (table) => table.integer("views").notNullable().defaultTo(1).alter()),
    down: ({ schema }) => schema.alterTable("docs", (table) => table.string("views").alter()),
  },
};
const migrationSource = {
  getMigrations: async () => Object.keys(migrations),
  getMigrationName: (name) => name,
  getMigration: async (name) => migrations[name],
};
const knex = Knex({ client: "pg", connection: url, migrations: { migrationSource } });

await knex.migrate.up();
await knex("docs").insert({ slug: "cat", views: "12" });
await knex.migrate.latest();
const rows = docs.map((doc) => ({ ...doc, embedding: pgvector.toSql(doc.embedding) }));
await knex("docs").insert(rows).onConflict("slug").merge();

const found = await knex("docs").where({ topic: "pets" }).orderBy(knex.cosineDistance("embedding", query)).limit(2);
same(slugs(found), nearestPets);
same(found.map((doc) => doc.views), [12, 1]);

const undone = knex.transaction(async (tx) => {
  await tx("docs").whereIn("slug", nearestPets).delete();
  await tx("docs").update({ topic: "food" });
});
await rejects(undone, { constraint: "docs_topic_check" });
same(await knex("docs").count().first(), { count: "5" });

const { id, views, embedding } = await knex("docs").columnInfo();
same(id.defaultValue, "nextval('docs_id_seq'::regclass)");
same(views, { type: "integer", maxLength: null, nullable: false, defaultValue: "1" });
same(embedding.type, "USER-DEFINED");

await knex.migrate.rollback(undefined, true);
same(await knex.schema.hasTable("docs"), false);
await knex.destroy();
