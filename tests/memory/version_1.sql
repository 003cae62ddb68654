-- A store of format 1, as users have them. Never edit it: every later version must open it.
BEGIN TRANSACTION;
CREATE TABLE cases (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, replaced_by INTEGER, id TEXT NOT NULL, text_key TEXT NOT NULL,
    text TEXT NOT NULL, field TEXT, polarity TEXT NOT NULL, decided_by TEXT NOT NULL, turns TEXT NOT NULL);
INSERT INTO "cases" VALUES(1,3,'e7145b67d231513b','c17fb9edbd7fc8605b1486a66012f469','Third charger this month.','laptops','neutral','llm','[{"question": "How?", "answer": "It is neutral."}]');
INSERT INTO "cases" VALUES(2,NULL,'d6821b86c08591e3','7fd5a3b0d7c6a1290427571a072e376d','汤太咸了',NULL,'negative','llm','[{"question": "How?", "answer": "It is negative."}]');
INSERT INTO "cases" VALUES(3,NULL,'e7145b67d231513b','c17fb9edbd7fc8605b1486a66012f469','Third charger this month.','laptops','negative','person','[]');
CREATE TABLE embedders (key TEXT PRIMARY KEY, name TEXT NOT NULL, probe BLOB NOT NULL);
INSERT INTO "embedders" VALUES('7cf86b208d9c4e089b88c2ed1c649500','WordEmbeddings',X'406BC5BE4D2C623F7E2429BEC48B553E');
CREATE TABLE vectors (
    serial INTEGER REFERENCES cases ON DELETE CASCADE, embedder TEXT REFERENCES embedders ON DELETE CASCADE,
    vector BLOB NOT NULL, PRIMARY KEY (serial, embedder));
INSERT INTO "vectors" VALUES(1,'7cf86b208d9c4e089b88c2ed1c649500',X'2FBBBBB197B48334');
INSERT INTO "vectors" VALUES(2,'7cf86b208d9c4e089b88c2ed1c649500',X'D337E52D843490BA');
INSERT INTO "vectors" VALUES(3,'7cf86b208d9c4e089b88c2ed1c649500',X'2FBBBBB197B48334');
CREATE INDEX cases_by_text ON cases (text_key);
CREATE INDEX cases_by_decider ON cases (decided_by, serial, replaced_by);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('cases',3);
COMMIT;
PRAGMA application_id = 860974445;
PRAGMA user_version = 1;
