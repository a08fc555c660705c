# PostgreSQL's own programs.
source "$here/recorded.sh"

client_psql() {
	cp session.psql "$scratch"
	(cd "$scratch" && psql -X --echo-all "$DATABASE_URL" <session.psql 2>&1) | as_recorded session.out
}

client_pgbench() {
	local mode
	pgbench --quiet --initialize --foreign-keys "$DATABASE_URL"
	pgbench --quiet --initialize --init-steps dtGvp "$DATABASE_URL"
	for mode in simple extended prepared; do
		pgbench --no-vacuum --client 4 --transactions 50 --protocol $mode "$DATABASE_URL"
	done
	[[ $(psql -XAt "$DATABASE_URL" -f balanced.sql) == '100000|600|t' ]] || fail "pgbench's balances do not add up"
	pgbench --client 2 --transactions 20 -b simple-update -b select-only "$DATABASE_URL"
}

load() { psql -Xq -v ON_ERROR_STOP=1 -o /dev/null "$1" -f "$2"; }

# dump URL prints a plain dump, less the lines that name a build.
dump() { pg_dump --restrict-key=key --exclude-schema respelled "$1" | grep -v '^-- Dumped '; }

# carry FROM TO [OPTION...] copies one database into another, in the given format.
carry() {
	if [[ $format == plain ]]; then
		pg_dump "${@:3}" "$1" | load "$2" -
	else
		pg_dump --format custom --file "$scratch/archive" "$1"
		pg_restore "${@:3}" --exit-on-error --jobs 2 --dbname "$2" "$scratch/archive"
	fi
}

check_database() {
	dump "$1" | as_recorded dump.out
	psql -XAq "$1" -f behaviour.psql 2>&1 | as_recorded behaviour.out
}

# The database goes to a peer and back, and must be the same at each stop. The peer is the server at
# PEER_URL, such as PostgreSQL with pgvector, or else the same server.
client_pg_dump() {
	local peer=${PEER_URL:-$server_url} name=peer_$$ format copy
	export PGTZ=UTC PGOPTIONS=--client-min-messages=warning
	load "$DATABASE_URL" schema.sql
	check_database "$DATABASE_URL"
	copy=$(server_url=$peer url_of $name)
	for format in plain custom; do
		psql -Xq "$peer" -c "CREATE DATABASE $name"
		carry "$DATABASE_URL" "$copy"
		check_database "$copy"
		carry "$copy" "$DATABASE_URL" --clean
		check_database "$DATABASE_URL"
		psql -Xq "$peer" -c "DROP DATABASE $name"
	done
}

# dump_roles URL prints the statements that create the flow's roles.
dump_roles() { pg_dumpall --roles-only --dbname "$1" | grep flow_; }

check_access() {
	{
		dump_roles "$1"
		dump "$1"
		psql -X --echo-all "$1" <access.psql 2>&1
	} | as_recorded access.out
}

drop_roles() {
	psql -Xq -v ON_ERROR_STOP=1 "$1" -c 'DROP OWNED BY flow_owner CASCADE' -c 'DROP ROLE flow_owner, flow_readers, "flow_App user"'
}

# Roles, privileges and policies go to the peer and back, and leave each stop before the next.
client_pg_dumpall() {
	local peer=${PEER_URL:-$server_url} name=peer_$$ from=$DATABASE_URL to
	export PGTZ=UTC PGOPTIONS=--client-min-messages=warning
	load "$from" access.sql
	check_access "$from"
	psql -Xq "$peer" -c "CREATE DATABASE $name"
	for to in "$(server_url=$peer url_of $name)" "$DATABASE_URL"; do
		dump_roles "$from" >"$scratch/roles.sql"
		pg_dump --format custom --file "$scratch/archive" "$from"
		drop_roles "$from"
		load "$to" "$scratch/roles.sql"
		pg_restore --exit-on-error --dbname "$to" "$scratch/archive"
		check_access "$to"
		from=$to
	done
	drop_roles "$from"
	psql -Xq "$peer" -c "DROP DATABASE $name"
}
