// $type comes from the reader's fixed table of pointers.
UNWIND $edges AS row
MATCH (start:Synset {name: row[0]})
MATCH (end:Synset {name: row[1]})
MERGE (start)-[link:$($type)]->(end)
SET link.instance = row[2]
