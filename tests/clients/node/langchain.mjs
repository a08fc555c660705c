import { randomUUID } from "node:crypto";
import { PGVectorStore } from "@langchain/community/vectorstores/pgvector";
import { docs, nearestPets, query, same, url } from "./shared.mjs";

const embeddings = {
  embedQuery: async () => query,
  embedDocuments: async (texts) => texts.map((text) => docs.find((doc) => doc.slug === text).embedding),
};
const open = () =>
  PGVectorStore.initialize(embeddings, {
    postgresConnectionOptions: { connectionString: url },
    tableName: "docs",
    collectionTableName: "collections",
    collectionName: "animals and vehicles",
  });

const loader = await open();
const ids = docs.map(() => randomUUID());
const documents = docs.map(({ slug, topic }, rank) => ({ pageContent: slug, metadata: { topic, rank, tags: [topic] } }));
await loader.addDocuments(documents, { ids });
await loader.createHnswIndex({ dimensions: 3 });
await loader.end();

// A second start meets the tables and columns of the first.
const store = await open();
const search = async (filter) => (await store.similaritySearch("question", 2, filter)).map((doc) => doc.pageContent);
same(await search(), ["car", "cat"]);
for (const filter of [
  { topic: "pets" },
  { topic: { in: ["pets", "food"] } },
  { topic: { notIn: ["travel"] } },
  { tags: { arrayContains: ["pets"] } },
]) {
  same(await search(filter), nearestPets);
}
same((await store.similaritySearchWithScore("question", 1, { rank: 4 }))[0][1], 1);

await store.delete({ ids: [ids[3]] });
same(await search(), nearestPets);
await store.delete({ filter: { topic: "pets" } });
same(await search(), ["ship"]);
await store.end();
