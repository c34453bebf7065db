// $type comes from the reader's fixed table of pointers.
UNWIND $rows AS row
MATCH (start:Synset {name: row[0]})
MATCH (end:Synset {name: row[1]})
CREATE (start)-[:$($type) {instance: row[2]}]->(end)
