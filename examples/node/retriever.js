/** Finds a team's passages that are closest in meaning to a question, in the table of schema.sql. */
export class Retriever {
  /** Takes a node-postgres client, and a function from text to an array of numbers. */
  constructor(client, embed) {
    this.client = client;
    this.vector = (text) => JSON.stringify(embed(text));
  }

  async add(team, body) {
    await this.client.query("INSERT INTO passages (team, body, embedding) VALUES ($1, $2, $3)", [team, body, this.vector(body)]);
  }

  /** Returns {body, similarity} for the passages that have to do with the question, best first. */
  async search(team, question, limit) {
    const { rows } = await this.client.query(
      `SELECT body, 1 - (embedding <=> $2) AS similarity
       FROM passages
       WHERE team = $1 AND embedding <=> $2 < 1
       ORDER BY embedding <=> $2
       LIMIT $3`,
      [team, this.vector(question), limit],
    );
    return rows;
  }
}
