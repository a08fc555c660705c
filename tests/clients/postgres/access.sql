-- Roles, privileges and policies for pg_dumpall, pg_dump and psql's listings to show.
CREATE ROLE flow_owner CREATEDB;
CREATE ROLE flow_readers;
CREATE ROLE "flow_App user" LOGIN CONNECTION LIMIT 5 VALID UNTIL '2040-01-01'
  PASSWORD 'SCRAM-SHA-256$4096:MDEyMzQ1Njc4OWFiY2RlZg==$MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=:MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=';
GRANT flow_readers TO "flow_App user" WITH SET FALSE;
GRANT flow_readers TO flow_owner WITH ADMIN OPTION, INHERIT FALSE;
ALTER ROLE "flow_App user" SET search_path = app, public;
COMMENT ON ROLE flow_readers IS 'May read';

GRANT CREATE ON SCHEMA public TO flow_owner;
CREATE SCHEMA app AUTHORIZATION flow_owner;
SET ROLE flow_owner;
GRANT USAGE ON SCHEMA app TO flow_readers;
ALTER DEFAULT PRIVILEGES IN SCHEMA app GRANT SELECT ON TABLES TO flow_readers;
ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
CREATE DOMAIN app.tenant AS int;
REVOKE USAGE ON DOMAIN app.tenant FROM PUBLIC;
CREATE TABLE app.members (tenant app.tenant, member name);
CREATE TABLE app.notes (id serial PRIMARY KEY, tenant int, body text);
INSERT INTO app.members VALUES (1, 'flow_App user');
INSERT INTO app.notes (tenant, body) VALUES (1, 'shown'), (2, 'hidden');
CREATE VIEW app.bodies WITH (security_barrier, security_invoker) AS SELECT body FROM app.notes;
CREATE FUNCTION app.total() RETURNS bigint LANGUAGE sql SECURITY DEFINER AS 'SELECT count(*) FROM app.notes';
GRANT EXECUTE ON FUNCTION app.total TO flow_readers;
GRANT UPDATE (body), INSERT ON app.notes TO "flow_App user" WITH GRANT OPTION;
GRANT USAGE ON app.notes_id_seq TO "flow_App user";
ALTER TABLE app.notes ENABLE ROW LEVEL SECURITY;
ALTER TABLE app.members FORCE ROW LEVEL SECURITY;
CREATE POLICY own ON app.notes TO flow_readers
  USING (EXISTS (SELECT FROM app.members m WHERE m.tenant = notes.tenant AND member = current_user));
CREATE POLICY short ON app.notes AS RESTRICTIVE FOR INSERT WITH CHECK (length(body) < current_setting('app.longest')::int);
COMMENT ON POLICY own ON app.notes IS 'By membership';
SET ROLE "flow_App user";
GRANT INSERT ON app.notes TO flow_readers;
