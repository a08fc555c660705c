import pgvector from "pgvector/sequelize";
import { DataTypes, Sequelize } from "sequelize";
import { docs, nearestPets, query, rejects, same, slugs, url } from "./shared.mjs";

pgvector.registerTypes(Sequelize);

// Sequelize learns the OID of vector when it connects, so the extension comes first.
const setup = new Sequelize(url, { logging: false });
await setup.query("CREATE EXTENSION vector");
await setup.close();

const sequelize = new Sequelize(url, { logging: false, timezone: "+02:00" });
const Author = sequelize.define("author", { name: { type: DataTypes.STRING(20), unique: true } });
const Doc = sequelize.define(
  "doc",
  {
    slug: { type: DataTypes.TEXT, allowNull: false, unique: true },
    topic: { type: DataTypes.ENUM("pets", "travel"), defaultValue: "pets" },
    meta: { type: DataTypes.JSONB, defaultValue: { stars: 4 }, comment: "Anything else" },
    embedding: DataTypes.VECTOR(3),
  },
  { indexes: [{ fields: ["embedding"], using: "hnsw", operator: "vector_cosine_ops" }] },
);
Doc.belongsTo(Author);
await sequelize.sync();

// Of several that race to create a row, one does and the rest find it.
const attempts = await Promise.all([1, 2, 3].map(() => Author.findOrCreate({ where: { name: "ada" } })));
same(attempts.filter(([, created]) => created).length, 1);
const authorId = attempts[0][0].id;
same(attempts.map(([author]) => author.id), [authorId, authorId, authorId]);

await Doc.upsert({ slug: "cat" });
await Doc.bulkCreate(docs.map((doc) => ({ ...doc, authorId })), { updateOnDuplicate: ["embedding", "authorId"] });
await rejects(Doc.findOrCreate({ where: { topic: "travel", authorId: null }, defaults: { slug: "cat" } }), {
  name: "SequelizeUniqueConstraintError",
  fields: { slug: "cat" },
});
await sequelize.sync({ alter: true });

const found = await Doc.findAll({
  where: { topic: "pets", "meta.stars": 4 },
  include: { model: Author, where: { name: "ada" } },
  order: pgvector.cosineDistance("embedding", query, sequelize),
  limit: 2,
});
same(slugs(found), nearestPets);
same(found[0].embedding, docs[0].embedding);

const undone = sequelize.transaction(async (transaction) => {
  await Doc.truncate({ transaction });
  await Doc.create({ slug: "orphan", authorId: -1 }, { transaction });
});
await rejects(undone, { name: "SequelizeForeignKeyConstraintError" });
same(await Doc.count(), 5);

const catalog = sequelize.getQueryInterface();
same((await catalog.showAllTables()).sort(), ["authors", "docs"]);
const { id, meta, topic } = await catalog.describeTable("docs");
same([id.primaryKey, meta.comment, topic.special, topic.defaultValue], [true, "Anything else", ["pets", "travel"], "pets"]);
same((await catalog.showIndex("docs")).find((index) => !index.unique).name, "docs_embedding");
same((await catalog.getForeignKeyReferencesForTable("docs")).map((key) => key.referencedTableName), ["authors"]);

await sequelize.drop({});
same(await catalog.showAllTables(), []);
await sequelize.close();
