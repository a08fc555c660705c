-- Attaches the two shards of docker-compose.yml.
\getenv password POSTGRES_PASSWORD
CALL attach_shard(0, 2, 'shard0', 5432, 'postgres', 'postgres', :'password');
CALL attach_shard(1, 2, 'shard1', 5432, 'postgres', 'postgres', :'password');
