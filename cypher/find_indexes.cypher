// The first `find` makes these, so that a database that is never searched does not pay for them at ingest.
CREATE INDEX kgctl_lemma IF NOT EXISTS FOR ()-[r:RELATES]-() ON (r.lemma);
CREATE INDEX kgctl_unknown_head IF NOT EXISTS FOR (n:Term) ON (n.unknown_head);
CALL db.awaitIndex('kgctl_lemma', 3600);
CALL db.awaitIndex('kgctl_unknown_head', 3600)
