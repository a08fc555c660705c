package main

// undone returns a change that is made, checked by a query, and rolled back.
func undone(name, change, check string) query {
	return query{name, "BEGIN; " + change + "; " + check + "; ROLLBACK"}
}

const (
	sumOfSales = `SELECT count(*), sum(quantity), sum(price) FROM sales`

	stampTrigger = `CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.day := current_date; RETURN NEW; END';
		CREATE TRIGGER stamp BEFORE UPDATE ON sales FOR EACH ROW EXECUTE FUNCTION stamp(); `
	auditTrigger = `CREATE TABLE audit (id bigint, operation text, at timestamptz DEFAULT now(), content jsonb);
		CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit VALUES (NEW.id, TG_OP, DEFAULT, to_jsonb(NEW)); RETURN NULL; END';
		CREATE TRIGGER audit AFTER UPDATE ON sales FOR EACH ROW EXECUTE FUNCTION audit(); `
)

// migrations is changes to the shape and the contents of a whole table.
var migrations = workload{"Migrations", salesSchema, 200_000, []query{
	undone("CREATE INDEX", `CREATE INDEX ON sales (customer, day)`, `SELECT count(*) FROM sales WHERE customer = 7`),
	undone("CREATE UNIQUE INDEX, text", `CREATE UNIQUE INDEX ON sales (lower(code), id)`, `SELECT count(*) FROM sales WHERE lower(code) = 'code 7'`),
	undone("ADD FOREIGN KEY", `ALTER TABLE sales ADD FOREIGN KEY (customer) REFERENCES customers`, `SELECT`),
	undone("SET NOT NULL, ADD CHECK", `ALTER TABLE sales ALTER code SET NOT NULL, ADD CHECK (price >= 0)`, `SELECT`),
	undone("ALTER TYPE", `ALTER TABLE sales ALTER quantity TYPE bigint`, sumOfSales),
	undone("ALTER TYPE, same values", `ALTER TABLE sales ALTER code TYPE varchar`, `SELECT`),
	undone("add and fill a column", `ALTER TABLE sales ADD total numeric; UPDATE sales SET total = price * quantity`, `SELECT sum(total) FROM sales`),
	undone("CREATE TABLE AS", `CREATE TABLE archive AS SELECT * FROM sales`, `SELECT sum(quantity) FROM archive`),
	undone("UPDATE FROM", `UPDATE sales SET region = country FROM customers c WHERE c.id = customer AND quantity < 30`, sumOfSales),
	undone("DELETE", `DELETE FROM sales WHERE quantity < 50`, sumOfSales),
	undone("MERGE", `MERGE INTO sales t USING (SELECT id - id % 2 * 2 * id AS id, quantity FROM sales) s ON t.id = s.id
		WHEN MATCHED AND s.quantity % 2 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET quantity = 1
		WHEN NOT MATCHED THEN INSERT (id, quantity) VALUES (s.id, s.quantity)`, sumOfSales),
	undone("UPDATE, BEFORE trigger", stampTrigger+`UPDATE sales SET price = 1 WHERE quantity < 20`, sumOfSales),
	undone("UPDATE, audit trigger", auditTrigger+`UPDATE sales SET price = 1 WHERE quantity < 20`, `SELECT sum((content ->> 'quantity')::int) FROM audit`),
	undone("PL/pgSQL, row by row", `DO 'DECLARE r record; BEGIN FOR r IN SELECT id, quantity FROM sales WHERE quantity < 10 LOOP
		IF r.quantity > 0 THEN UPDATE sales SET price = r.quantity WHERE id = r.id; END IF; END LOOP; END'`, sumOfSales),
}}
