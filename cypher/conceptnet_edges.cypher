// $type comes from the reader's fixed table of relations. Keeping the larger weight makes the order of files irrelevant.
UNWIND $edges AS row
MATCH (start:Term {text: row[0]})
MATCH (end:Term {text: row[1]})
MERGE (start)-[edge:$($type)]->(end)
WITH edge, row WHERE edge.weight IS NULL OR edge.weight < row[2]
SET edge.weight = row[2]
