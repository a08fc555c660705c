# The drivers have a folder of their own, which is a quick install.
node_drivers=(pg@8.23.1 pg-cursor@2.22.1 pg-copy-streams@7.0.0 postgres@4.4.0 pgvector@0.2.1)
node_frameworks=("${node_drivers[@]}" drizzle-orm@0.45.4 drizzle-kit@0.31.11 typeorm@1.1.4 reflect-metadata@0.2.2
	knex@3.3.0 sequelize@6.37.8 @langchain/community@1.1.29 @langchain/core@1.5.1
	@llamaindex/postgres@0.0.65 @llamaindex/core@0.6.22 @llamaindex/env@0.1.30)

# node_flow FILE PACKAGE...
node_flow() {
	use_npm "${@:2}"
	node "$1"
}

client_node-postgres() { node_flow node-postgres.mjs "${node_drivers[@]}"; }
client_postgres-js() { node_flow postgres-js.mjs "${node_drivers[@]}"; }
client_drizzle() { node_flow drizzle.mjs "${node_frameworks[@]}"; }
client_typeorm() { node_flow typeorm.mjs "${node_frameworks[@]}"; }
client_knex() { node_flow knex.mjs "${node_frameworks[@]}"; }
client_sequelize() { node_flow sequelize.mjs "${node_frameworks[@]}"; }
client_langchain-js() { node_flow langchain.mjs "${node_frameworks[@]}"; }
client_llamaindex() { node_flow llamaindex.mjs "${node_frameworks[@]}"; }
