package main

// shopSchema has orders and their lines. A few customers and products have most of them.
const shopSchema = `
DROP TABLE IF EXISTS regions, shoppers, products, orders, old_orders, lines CASCADE;
CREATE TEMP VIEW numbers AS
SELECT g, h, (h %% 1000 / 1000.0) ^ 3 AS skewed FROM generate_series(1::bigint, %[1]d) g, LATERAL (SELECT g * 48271 %% 2147483647 * (g + 16807) %% 2147483647) r (h);
CREATE TABLE regions AS SELECT g::int AS id, 'region ' || g AS name FROM generate_series(1, 25) g;
CREATE TABLE shoppers AS SELECT g AS id, 'shopper ' || g AS name, (1 + h %% 25)::int AS region, h / 25 %% 50 = 0 AS blocked FROM numbers WHERE g <= %[1]d / 20 + 1;
CREATE TABLE products AS SELECT g AS id, 'brand ' || h %% 400 AS brand, md5(g::text) AS name FROM numbers WHERE g <= %[1]d / 25 + 1;
CREATE TABLE orders AS SELECT g AS id, (skewed * (%[1]d / 20))::bigint + 1 + h / 1000 %% 20 AS shopper, date '2020-01-01' + (g * 6000 / %[1]d)::int AS day,
  CASE WHEN h / 7 %% 100 = 0 THEN 'open' ELSE 'done' END AS status FROM numbers WHERE g <= %[1]d / 4 + 1;
CREATE TABLE old_orders AS SELECT -id AS id, shopper, day - 1500 AS day, status FROM orders WHERE id %% 2 = 0;
CREATE TABLE lines AS SELECT g AS id, g / 4 + 1 AS "order", (skewed * (%[1]d / 25))::bigint + 1 + h / 1000 %% 50 AS product, (1 + h / 3 %% 50)::int AS quantity,
  (h / 11 %% 10000 * 0.01)::numeric(9, 2) AS price FROM numbers;
DROP VIEW numbers;
ALTER TABLE regions ADD PRIMARY KEY (id); ALTER TABLE shoppers ADD PRIMARY KEY (id); ALTER TABLE products ADD PRIMARY KEY (id);
ALTER TABLE orders ADD PRIMARY KEY (id); ALTER TABLE old_orders ADD PRIMARY KEY (id); ALTER TABLE lines ADD PRIMARY KEY (id);
CREATE INDEX ON orders (shopper); CREATE INDEX ON orders (day); CREATE INDEX ON old_orders (shopper);
CREATE INDEX ON lines ("order"); CREATE INDEX ON lines (product)`

// joins is queries whose time depends on their plan: reports first, then what applications send.
var joins = workload{"Joins", shopSchema, 600_000, []query{
	{"report, five tables", `SELECT r.id, sum(price * quantity) FROM lines l, orders o, shoppers s, regions r, products p
		WHERE o.id = l.order AND s.id = o.shopper AND r.id = s.region AND p.id = l.product AND p.name < '4'
		AND day >= '2021-01-01' AND day < date '2021-01-01' + interval '1 year' GROUP BY 1 ORDER BY 1`},
	{"report, text filter", `SELECT min(s.id), count(*) FROM products p, lines l, orders o, shoppers s
		WHERE p.name LIKE '%abc%' AND l.product = p.id AND o.id = l.order AND s.id = o.shopper AND s.name LIKE '%7'`},
	{"report, correlated average", `SELECT sum(price) FROM lines l JOIN products p ON p.id = product
		WHERE brand = 'brand 7' AND quantity < (SELECT avg(quantity) FROM lines WHERE product = p.id)`},
	{"report, EXISTS and NOT EXISTS", `SELECT count(*) FROM orders o JOIN shoppers s ON s.id = shopper WHERE region < 6
		AND EXISTS (SELECT FROM lines l WHERE l.order = o.id AND quantity > 45) AND NOT EXISTS (SELECT FROM old_orders x WHERE x.id = -o.id)`},
	{"report, CTE used twice", `WITH spent AS (SELECT shopper, sum(price) AS total FROM orders o JOIN lines l ON l.order = o.id GROUP BY 1)
		SELECT s.id FROM shoppers s JOIN spent ON shopper = s.id WHERE total > (SELECT max(total) / 2 FROM spent) ORDER BY 1`},
	{"report, subqueries for each row", `SELECT sum((SELECT count(*) FROM orders WHERE shopper = s.id)),
		max((SELECT max(day) FROM old_orders WHERE shopper = s.id)) FROM shoppers s`},
	{"report, self-join", `SELECT b.product, count(*) FROM lines a JOIN lines b ON b.order = a.order AND b.id <> a.id
		WHERE a.product = 30 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`},
	{"report, join on OR", `SELECT count(*), sum(s.id) FROM (SELECT * FROM products WHERE id <= 500) p JOIN shoppers s
		ON s.id % 5000 = p.id * 7 OR s.region * 100 = p.id WHERE s.id <= 5000`},
	{"report, join on ranges", `SELECT d, count(*) FROM (SELECT date '2020-01-01' + 7 * g AS d FROM generate_series(0, 200) g) weeks
		JOIN old_orders ON day + 1500 >= d AND day + 1500 < d + 7 WHERE shopper < 1000 GROUP BY 1 ORDER BY 1`},
	{"report, join on LIKE", `SELECT count(*) FROM products p JOIN regions r ON p.name LIKE '%' || r.id * 37 || '%'`},
	{"page of a filtered join", `SELECT o.id, s.name FROM orders o JOIN shoppers s ON s.id = shopper JOIN regions r ON r.id = region
		WHERE r.name = 'region 3' ORDER BY o.id DESC LIMIT 20`},
	{"page with EXISTS", `SELECT id FROM orders o WHERE EXISTS (SELECT FROM lines l WHERE l.order = o.id AND price > 99.8) ORDER BY id DESC LIMIT 20`},
	{"page of groups", `SELECT s.*, count(o.id) FROM shoppers s LEFT JOIN orders o ON shopper = s.id GROUP BY s.id HAVING count(o.id) > 2
		ORDER BY s.id DESC LIMIT 20`},
	{"page after an offset", `SELECT * FROM orders ORDER BY id DESC LIMIT 20 OFFSET 30000`},
	{"page of UNION ALL", `SELECT o.id, s.name FROM (TABLE orders UNION ALL TABLE old_orders) o JOIN shoppers s ON s.id = shopper ORDER BY o.id DESC LIMIT 20`},
	{"IN beside a join", `SELECT l.id, p.brand FROM lines l JOIN products p ON p.id = product
		WHERE l.order IN (SELECT id FROM orders WHERE shopper BETWEEN 5000 AND 5020) ORDER BY 1`},
	{"nested left join", `SELECT o.id, p.brand FROM orders o LEFT JOIN (lines l JOIN products p ON p.id = product) ON l.order = o.id
		WHERE shopper BETWEEN 5000 AND 5020 ORDER BY 1, l.id`},
	{"join with grouped counts", `SELECT s.id, n FROM shoppers s LEFT JOIN (SELECT shopper, count(*) AS n FROM orders GROUP BY 1) c ON c.shopper = s.id
		WHERE blocked AND region = 3 ORDER BY 1`},
	{"top 3 of each", `SELECT s.id, o.id FROM shoppers s, LATERAL (SELECT id FROM orders WHERE shopper = s.id ORDER BY id DESC LIMIT 3) o
		WHERE blocked ORDER BY 1, 2`},
	{"count by an index", `SELECT count(*) FROM lines WHERE product BETWEEN 3000 AND 4000`},
}}
