SELECT (SELECT count(*) FROM pgbench_accounts), count(*),
  sum(delta) = ALL (VALUES ((SELECT sum(abalance) FROM pgbench_accounts)), ((SELECT sum(tbalance) FROM pgbench_tellers)), ((SELECT sum(bbalance) FROM pgbench_branches)))
FROM pgbench_history;
