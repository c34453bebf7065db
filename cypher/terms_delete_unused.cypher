// Labels that only a dropped source used. A running ingest may be about to link its new Terms, so wait for it.
WITH EXISTS { (source:Source {state: 'incomplete'}) WHERE source.name <> $source } AS busy
MATCH (term:Term)
WHERE NOT busy AND COUNT { (term)--() } = COUNT { (term)-[:KIND_OF]->() }
WITH term LIMIT $limit
DETACH DELETE term
RETURN count(*) AS deleted
