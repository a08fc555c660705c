import java.io.StringReader;
import java.math.BigDecimal;
import java.nio.file.*;
import java.sql.*;
import java.time.OffsetDateTime;
import java.util.*;
import org.postgresql.PGConnection;

/** Prints what pgJDBC sees of a small vector application. */
public class JdbcFlow {
    static Connection db;

    public static void main(String[] args) throws Exception {
        try (Connection connection = DriverManager.getConnection(args[0])) {
            db = connection;
            db.createStatement().execute(Files.readString(Path.of("schema.sql")));
            write();
            search();
            rollBack();
            introspect(db.getMetaData());
        }
    }

    static void write() throws Exception {
        PreparedStatement upsert = db.prepareStatement("INSERT INTO notes (author_id, title, price, tags, written, embedding) "
            + "VALUES (1, ?, ?, ?, ?, ?::vector) ON CONFLICT (title) DO UPDATE SET embedding = excluded.embedding", new String[] {"id"});
        for (int i = 0; i < 8; i++) {
            upsert.setString(1, "note " + i % 6);
            upsert.setBigDecimal(2, BigDecimal.valueOf(125 * i, 2));
            upsert.setObject(3, new String[] {"a b", "t" + i % 2});
            upsert.setObject(4, OffsetDateTime.parse("2024-02-28T12:00:00.5+02:00").plusDays(i));
            upsert.setObject(5, new float[] {i, 1, 0});
            upsert.addBatch();
        }
        System.out.println(Arrays.toString(upsert.executeBatch()));
        show("keys", upsert.getGeneratedKeys());
        System.out.println(db.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY notes (title) FROM STDIN", new StringReader("bare\n")));
        CallableStatement call = db.prepareCall("CALL twice(?)");
        call.setInt(1, 21);
        call.registerOutParameter(1, Types.INTEGER);
        call.execute();
        System.out.println(call.getInt(1));
    }

    static void search() throws SQLException {
        PreparedStatement search = db.prepareStatement("SELECT *, embedding <#> ?::vector AS score FROM notes WHERE ? = ANY (tags) ORDER BY score LIMIT ?");
        search.setString(1, "[1,0,0]");
        search.setString(2, "t1");
        search.setInt(3, 2);
        show("in text", search.executeQuery());
        for (int i = 0; i < 6; i++) {
            search.executeQuery().close();
        }
        show("in binary", search.executeQuery());
        ResultSetMetaData m = search.getMetaData();
        for (int i = 1; i <= m.getColumnCount(); i++) {
            System.out.println(List.of(m.getColumnName(i), m.getTableName(i), m.getColumnTypeName(i), m.getColumnType(i),
                m.getPrecision(i), m.getScale(i), m.isNullable(i), m.isAutoIncrement(i)));
        }
    }

    static void rollBack() throws SQLException {
        db.setAutoCommit(false);
        Statement statement = db.createStatement();
        statement.execute("DELETE FROM authors");
        Savepoint mark = db.setSavepoint();
        statement.setQueryTimeout(1);
        try {
            statement.execute("SELECT pg_sleep(60)");
        } catch (SQLException e) {
            System.out.println(e.getSQLState());
            db.rollback(mark);
        }
        show("deleted", statement.executeQuery("TABLE titles"));
        db.rollback();
        statement.setFetchSize(3);
        show("restored", statement.executeQuery("TABLE titles ORDER BY 1"));
        db.setAutoCommit(true);
        ResultSet editable = db.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_UPDATABLE).executeQuery("SELECT id, name FROM authors");
        editable.next();
        editable.updateString("name", "bob");
        editable.updateRow();
        show("edited", statement.executeQuery("TABLE authors"));
    }

    static void introspect(DatabaseMetaData m) throws SQLException {
        System.out.println(List.of(db.isValid(1), db.getSchema(), db.getTransactionIsolation(), m.getDatabaseProductName(), m.getDatabaseMajorVersion(),
            m.getMaxColumnNameLength(), m.getMaxColumnsInIndex(), m.getDefaultTransactionIsolation(), m.getSQLKeywords().contains("vacuum")));
        System.out.println(m.getCatalogs().next());
        show("schemas", m.getSchemas());
        show("tables", m.getTables(null, "public", "%", null));
        show("columns", m.getColumns(null, "public", "%", "%"));
        show("primary keys", m.getPrimaryKeys(null, "public", "notes"));
        show("imported keys", m.getImportedKeys(null, "public", "notes"));
        show("exported keys", m.getExportedKeys(null, "public", "authors"));
        show("indexes", m.getIndexInfo(null, "public", "notes", false, true), "CARDINALITY", "PAGES");
        show("row identifier", m.getBestRowIdentifier(null, "public", "notes", 0, true));
        show("table privileges", m.getTablePrivileges(null, "public", "authors"));
        show("column privileges", m.getColumnPrivileges(null, "public", "authors", "id"));
        show("functions", m.getFunctions(null, "public", "nearest"), "SPECIFIC_NAME");
        show("function columns", m.getFunctionColumns(null, "public", "nearest", "%"), "SPECIFIC_NAME");
        show("procedures", m.getProcedures(null, "public", "%"), "SPECIFIC_NAME");
        show("procedure columns", m.getProcedureColumns(null, "public", "twice", "%"), "SPECIFIC_NAME");
        show("user types", m.getUDTs(null, "public", "%", null));
        Map<String, Integer> types = new TreeMap<>();
        for (ResultSet rows = m.getTypeInfo(); rows.next(); ) {
            types.put(rows.getString("TYPE_NAME"), rows.getInt("DATA_TYPE"));
        }
        types.keySet().retainAll(Set.of("int4", "serial", "_text", "jsonb", "mood", "amount", "vector", "_vector"));
        System.out.println(types);
    }

    /** Prints rows without the given columns, and with the database's name masked. */
    static void show(String title, ResultSet rows, String... varying) throws SQLException {
        System.out.println("== " + title);
        while (rows.next()) {
            StringJoiner line = new StringJoiner("|");
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                if (!List.of(varying).contains(rows.getMetaData().getColumnLabel(i).toUpperCase())) {
                    line.add(String.valueOf(rows.getObject(i)));
                }
            }
            System.out.println(line.toString().replace(db.getCatalog(), "DATABASE"));
        }
    }
}
