import { Document } from "@llamaindex/core/schema";
import { PGVectorStore, PostgresKVStore } from "@llamaindex/postgres";
import { docs, nearestPets, query, rejects, same, url } from "./shared.mjs";

const clientConfig = { connectionString: url };
// The documents bring their embeddings, so the model is never called.
const store = new PGVectorStore({ clientConfig, schemaName: "rag", dimensions: 3, embeddingModel: {} });
const nodes = docs.map(({ slug, topic, embedding }, rank) => new Document({ text: slug, embedding, metadata: { topic, rank, tags: [topic] } }));

await store.add([new Document({ id_: nodes[0].id_, text: "draft", embedding: query })]);
same(await store.add(nodes), nodes.map((node) => node.id_));
await rejects(store.add([new Document({ embedding: query }), new Document({ embedding: [1, 2] })]), /expected 3 dimensions/);

async function search(...filters) {
  const found = await store.query({ queryEmbedding: query, similarityTopK: 2, mode: "default", filters: { filters } });
  return found.nodes.map((node) => node.text);
}
same(await search(), ["car", "cat"]);
for (const [key, operator, value] of [
  ["topic", "==", "pets"],
  ["topic", "in", ["pets", "food"]],
  ["topic", "text_match", "pet"],
  ["rank", "<", 3],
  ["tags", "all", ["pets"]],
  ["tags", "contains", "pets"],
]) {
  same(await search({ key, operator, value }, { key: "missing", operator: "is_empty" }), nearestPets);
}

await store.delete(nodes[3].id_);
same(await search(), nearestPets);
await store.clearCollection();
same(await search(), []);
await (await store.client()).close();

const values = new PostgresKVStore({ clientConfig });
await values.put("state", { version: 1 });
await values.put("state", { version: 2 });
same(await values.getAll(), { state: { version: 2 } });
await (await values.getDb()).end();
