"""Finds a team's passages that are closest in meaning to a question."""


class Retriever:
    """Works on the table in schema.sql, given a psycopg connection and a function from text to floats."""

    def __init__(self, conn, embed):
        self.conn = conn
        self.embed = embed

    def add(self, team, body):
        self.conn.execute(
            "INSERT INTO passages (team, body, embedding) VALUES (%s, %s, %s::vector)",
            (team, body, self.embed(body)),
        )

    def search(self, team, question, limit):
        """Returns (body, cosine similarity) for the passages that have to do with the question, best first."""
        return self.conn.execute(
            """
            SELECT body, 1 - (embedding <=> %(question)s::vector)
            FROM passages
            WHERE team = %(team)s AND embedding <=> %(question)s::vector < 1
            ORDER BY embedding <=> %(question)s::vector
            LIMIT %(limit)s
            """,
            {"team": team, "question": self.embed(question), "limit": limit},
        ).fetchall()
