package main

import "context"

// salesSchema fills its tables by multiplying and wrapping, so every engine has the same scattered data.
const salesSchema = `
DROP TABLE IF EXISTS sales, customers;
CREATE TABLE customers (id int PRIMARY KEY, name text, country text, profile jsonb);
CREATE TABLE sales (id bigint PRIMARY KEY, customer int, quantity int, price numeric(10,2), weight float8, region text, code text, day date);
INSERT INTO customers SELECT g, 'customer ' || g, 'country ' || g %% 50, jsonb_build_object('tier', g %% 5, 'city', 'city ' || g %% 90)
FROM generate_series(1, %[1]d / 10) g;
INSERT INTO sales
SELECT g, 1 + h %% (%[1]d / 10), h / 7 %% 100, h / 11 %% 100000 * 0.01, h / 13 %% 1000000 / 1024::float8,
  'region ' || h / 17 %% 12, 'code ' || h / 3 %% (%[1]d / 5), date '2020-01-01' + (h / 19 %% 1500)::int
FROM (SELECT g, g * 48271 %% 2147483647 * (g + 16807) %% 2147483647 AS h FROM generate_series(1::bigint, %[1]d) g) s`

// Each query returns few rows, in a fixed order, so that its time is not that of the wire.
var analyticQueries = []query{
	{"filter, numbers", `SELECT count(*), sum(quantity) FROM sales WHERE quantity < 50 AND weight > 100`},
	{"filter, text", `SELECT count(*) FROM sales WHERE region = 'region 3' OR code LIKE '%77'`},
	{"filter, LIKE", `SELECT count(*) FROM sales WHERE code LIKE '%123%' OR code LIKE '%4_6%7'`},
	{"filter, jsonb", `SELECT count(*) FROM customers WHERE profile @> '{"tier": 3}' OR profile ->> 'city' = 'city 7'`},
	{"filter, IN and CASE", `SELECT sum(CASE WHEN quantity IN (1, 5, 9, 70) THEN price * quantity ELSE 0 END) FROM sales WHERE day >= '2021-01-01'`},
	{"group by int, few", `SELECT quantity, count(*), sum(price), max(weight) FROM sales GROUP BY 1 ORDER BY 1`},
	{"group by text, few", `SELECT region, count(*), avg(quantity) FROM sales GROUP BY 1 ORDER BY 1`},
	{"group by int, many", `SELECT customer, sum(quantity) FROM sales GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`},
	{"group by text, many", `SELECT code, count(*) FROM sales GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`},
	{"group by two keys", `SELECT region, day, sum(price) FROM sales GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10`},
	{"group by month", `SELECT date_trunc('month', day::timestamp), sum(quantity) FROM sales GROUP BY 1 ORDER BY 1`},
	{"group by weekday", `SELECT extract(dow FROM day), count(*) FROM sales GROUP BY 1 ORDER BY 1`},
	{"numeric arithmetic", `SELECT region, sum(price * quantity), sum(price * (1 - 0.05) + 0.5), avg(price / 3) FROM sales WHERE price > 10 GROUP BY 1 ORDER BY 1`},
	{"rollup", `SELECT region, quantity, count(*) FROM sales GROUP BY ROLLUP (1, 2) ORDER BY 3 DESC, 1, 2 LIMIT 10`},
	{"distinct", `SELECT count(*) FROM (SELECT DISTINCT customer, region FROM sales) s`},
	{"count distinct", `SELECT region, count(DISTINCT customer) FROM sales GROUP BY 1 ORDER BY 1`},
	{"join and group", `SELECT country, sum(price) FROM sales JOIN customers c ON c.id = customer GROUP BY 1 ORDER BY 1`},
	{"join, selective", `SELECT count(*) FROM sales JOIN customers c ON c.id = customer WHERE country = 'country 7'`},
	{"join, both large", `SELECT count(*), sum(b.quantity) FROM sales a LEFT JOIN sales b ON b.id = a.id + a.customer`},
	{"anti join", `SELECT count(*) FROM customers c WHERE NOT EXISTS (SELECT FROM sales WHERE customer = c.id AND quantity < 10)`},
	{"except", `SELECT count(*) FROM (SELECT code FROM sales WHERE quantity < 50 EXCEPT SELECT code FROM sales WHERE quantity > 80) s`},
	{"sort, numbers", `SELECT id FROM sales ORDER BY weight, id OFFSET (SELECT max(id) - 5 FROM sales)`},
	{"sort, text", `SELECT id FROM sales ORDER BY code DESC, id OFFSET (SELECT max(id) - 5 FROM sales)`},
	{"top 10", `SELECT * FROM sales ORDER BY price DESC, id LIMIT 10`},
	{"median", `SELECT region, percentile_disc(0.5) WITHIN GROUP (ORDER BY price) FROM sales GROUP BY 1 ORDER BY 1`},
	{"window, rank", `SELECT sum(id) FROM (SELECT id, rank() OVER (PARTITION BY customer ORDER BY price DESC) FROM sales) s WHERE rank <= 2`},
	{"window, sliding sum", `SELECT sum(moving) FROM (SELECT sum(quantity) OVER (ORDER BY id ROWS 100 PRECEDING) AS moving FROM sales) s`},
	{"correlated subquery", `SELECT count(*) FROM sales WHERE (SELECT country FROM customers c WHERE c.id = customer) = 'country 7' AND quantity < 20`},
	{"window, excluding", `SELECT sum(others) FROM (SELECT sum(quantity) OVER (PARTITION BY customer % 5000 ORDER BY id
		ROWS BETWEEN 50 PRECEDING AND 50 FOLLOWING EXCLUDE CURRENT ROW) AS others FROM sales) s`},
	{"window, first page", `SELECT id, lead(day) OVER (ORDER BY id) FROM sales ORDER BY id LIMIT 20`},
	{"distinct on", `SELECT sum(id) FROM (SELECT DISTINCT ON (customer) id FROM sales ORDER BY customer, day DESC, id) s`},
	{"join on either", `SELECT count(*) FROM sales JOIN customers c ON c.id = customer
		WHERE country = 'country 7' AND quantity < 10 OR country = 'country 9' AND quantity > 90`},
	{"recursive CTE", `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < (SELECT max(id) FROM customers)) SELECT sum(i) FROM n`},
}

// analyticSuite times the queries of reports and dashboards on a table of the given size.
func analyticSuite(rows int) func(context.Context, *bench) error {
	return workload{"Analytic queries", salesSchema, rows, analyticQueries}.run
}
