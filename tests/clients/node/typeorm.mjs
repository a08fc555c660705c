import "reflect-metadata";
import pgvector from "pgvector";
import { DataSource, EntitySchema } from "typeorm";
import { docs as corpus, nearestPets, query, rejects, same, slugs, url } from "./shared.mjs";

const Topic = new EntitySchema({ name: "topic", columns: { name: { type: "varchar", length: 20, primary: true } } });
const Doc = new EntitySchema({
  name: "doc",
  columns: {
    id: { type: "uuid", primary: true, generated: "uuid" },
    position: { type: "int", generated: "increment" },
    slug: { type: "text", unique: true, comment: "The name in links" },
    status: { type: "enum", enum: ["draft", "live"], default: "draft" },
    price: { type: "numeric", precision: 8, scale: 2, default: 1 },
    tags: { type: "text", array: true, default: [] },
    meta: { type: "jsonb", default: {} },
    created: { type: "timestamptz", createDate: true },
    embedding: { type: "vector", length: 3, nullable: true },
  },
  relations: { topic: { type: "many-to-one", target: "topic", onDelete: "CASCADE" } },
  indices: [{ columns: ["status", "created"], where: "price > 0" }],
  checks: [{ expression: "price >= 0" }],
});

const source = await new DataSource({ type: "postgres", url, entities: [Topic, Doc], synchronize: true }).initialize();
const docs = source.getRepository(Doc);

await source.getRepository(Topic).save([{ name: "pets" }, { name: "travel" }]);
await docs.save({ slug: "cat" });
await docs.upsert(corpus.map((doc) => ({ ...doc, topic: { name: doc.topic } })), ["slug"]);

const found = await docs
  .createQueryBuilder("doc")
  .innerJoinAndSelect("doc.topic", "topic", "topic.name = :name", { name: "pets" })
  .addSelect("doc.embedding <=> :query", "distance")
  .setParameters({ query: pgvector.toSql(query) })
  .orderBy("distance")
  .take(2)
  .getMany();
same(slugs(found), nearestPets);
same(found[0].embedding, corpus[0].embedding);

const undone = source.transaction("REPEATABLE READ", async (manager) => {
  await manager.delete(Topic, "travel");
  await manager.update(Doc, { slug: "cat" }, { price: -1 });
});
await rejects(undone, { code: "23514" });
same(await docs.count(), 5);

// Synchronising finds nothing to do, then repairs a schema that has drifted.
const pending = async () => (await source.driver.createSchemaBuilder().log()).upQueries.map((step) => step.query);
same(await pending(), []);
await source.query("ALTER TABLE doc DROP tags, ALTER price DROP DEFAULT; ALTER TYPE doc_status_enum ADD VALUE 'gone'");
await source.synchronize();
same(await pending(), []);
same(await docs.findOne({ select: { tags: true, status: true }, where: { slug: "dog" } }), { status: "draft", tags: [] });

await source.dropDatabase();
same(await source.createQueryRunner().hasTable("doc"), false);
await source.destroy();
