CREATE EXTENSION vector;
CREATE TABLE places (name text PRIMARY KEY, direction vector(2));
INSERT INTO places VALUES ('north', '[0,1]'), ('east', '[1,0]');
