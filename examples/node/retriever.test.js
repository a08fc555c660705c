import assert from "node:assert/strict";
import { test } from "node:test";
import pg from "pg";
import { Retriever } from "./retriever.js";

// Stands in for a model: each dimension counts one keyword.
const embed = (text) => ["laptop", "stolen", "holiday", "expense"].map((keyword) => text.toLowerCase().split(keyword).length - 1);

// Returns a search of some passages of the team "it". They are never committed, so no other test sees them.
async function searchOf(t, passages) {
  const client = new pg.Client({ connectionString: process.env.DATABASE_URL });
  await client.connect();
  t.after(() => client.end());
  await client.query("BEGIN");
  const retriever = new Retriever(client, embed);
  for (const body of passages) await retriever.add("it", body);
  return async (team, question) => (await retriever.search(team, question, 2)).map((hit) => `${hit.similarity.toFixed(3)} ${hit.body}`);
}

test("closest passages come first", async (t) => {
  const search = await searchOf(t, ["A laptop is an expense", "Order a laptop", "Report a stolen laptop"]);
  assert.deepEqual(await search("it", "My laptop was stolen"), ["1.000 Report a stolen laptop", "0.707 Order a laptop"]);
});

test("unrelated passages are left out", async (t) => {
  const search = await searchOf(t, ["Order a laptop"]);
  assert.deepEqual(await search("it", "When is the next holiday?"), []);
  assert.deepEqual(await search("it", "No keyword at all"), []);
});

test("teams see only their own passages", async (t) => {
  const search = await searchOf(t, ["Order a laptop"]);
  assert.deepEqual(await search("sales", "laptop"), []);
  assert.deepEqual(await search("it", "laptop"), ["1.000 Order a laptop"]);
});
