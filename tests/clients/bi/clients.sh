# The drivers that BI tools connect through.
source "$here/recorded.sh"

# server_parts FORMAT prints DATABASE_URL's user, password, host, port and database as \1, \3, \4, \5 and \6.
server_parts() {
	sed -E "s|^[^/]*//([^:@]*)(:([^@]*))?@([^:/]*):([0-9]+)/([^?]*).*|$1|" <<<"$DATABASE_URL"
}

client_jdbc() {
	command -v javac >/dev/null || use_apt default-jdk-headless
	use_apt libpostgresql-jdbc-java
	java -XX:TieredStopAtLevel=1 -Duser.timezone=UTC -cp /usr/share/java/postgresql.jar JdbcFlow.java \
		"$(server_parts 'jdbc:postgresql://\4:\5/\6?user=\1\&password=\3')" | as_recorded jdbc.out
}

client_odbc() {
	use_apt odbc-postgresql
	use_conda python=3.11 pyodbc
	python odbc_flow.py "$(server_parts 'UID=\1;PWD=\3;SERVER=\4;PORT=\5;DATABASE=\6');DRIVER=$(dpkg -L odbc-postgresql | grep psqlodbcw.so)" |
		as_recorded odbc.out
}
