# as_recorded FILE compares its input with FILE, which holds what the flow prints on PostgreSQL.
# With RECORD=1, and --url naming PostgreSQL with pgvector, it writes FILE instead.
as_recorded() {
	if [[ -n ${RECORD:-} ]]; then
		cat >"$1"
	else
		diff -u --label "$1" --label actual "$1" -
	fi
}
