# The drivers have an environment of their own, which is a quick install.
python_drivers=(python=3.11 psycopg=3.3.3 psycopg2=2.9.11 asyncpg=0.31.0 pgvector-python=0.4.2)
python_frameworks=("${python_drivers[@]}" sqlalchemy=2.0.54 alembic=1.18.4 pandas=3.0.6 django=5.2.9 langchain-community=0.2.19)

# python_flow FILE PACKAGE...
python_flow() {
	use_conda "${@:2}"
	PYTHONPYCACHEPREFIX=$cache/pycache python "$1"
}

client_psycopg() { python_flow psycopg_flow.py "${python_drivers[@]}"; }
