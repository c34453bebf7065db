// Setting the properties first locks the Term, so two clients that read one label leave one set of edges.
UNWIND $labels AS row
MATCH (term:Term {text: row[0]})
SET term.read_by = $version, term.words = row[1], term.unknown_head = row[2]
FOREACH (old IN [(term)-[link:KIND_OF]->() | link] | DELETE old)
WITH term, row
UNWIND row[3] AS name
MATCH (synset:Synset {name: name})
CREATE (term)-[:KIND_OF]->(synset)
