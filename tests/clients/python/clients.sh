# The drivers have an environment of their own, which is a quick install.
python_drivers=(python=3.11 psycopg=3.3.3 psycopg2=2.9.11 asyncpg=0.31.0 pgvector-python=0.4.2)
python_frameworks=("${python_drivers[@]}" sqlalchemy=2.1.3 alembic=1.18.4 pandas=3.0.6 django=5.2.9 langchain-community=0.2.19)

# python_flow FILE PACKAGE...
python_flow() {
	use_conda "${@:2}"
	PYTHONPYCACHEPREFIX=$cache/pycache python "$1"
}

client_psycopg() { python_flow psycopg_flow.py "${python_drivers[@]}"; }
client_psycopg2() { python_flow psycopg2_flow.py "${python_drivers[@]}"; }
client_asyncpg() { python_flow asyncpg_flow.py "${python_drivers[@]}"; }
client_sqlalchemy() { python_flow sqlalchemy_flow.py "${python_frameworks[@]}"; }
client_alembic() { python_flow alembic_flow.py "${python_frameworks[@]}"; }
client_pandas() { python_flow pandas_flow.py "${python_frameworks[@]}"; }
client_langchain() { python_flow langchain_flow.py "${python_frameworks[@]}"; }
client_django() { python_flow django_flow.py "${python_frameworks[@]}"; }
