// A synset arrives together with its senses, so one that has a gloss is whole and a rerun passes over it.
UNWIND $synsets AS row
MERGE (synset:Synset {name: row[0]})
WITH row, synset WHERE synset.gloss IS NULL
SET synset += {pos: row[1], category: row[2], gloss: row[3],
               usages: CASE size(row[4]) WHEN 0 THEN range(1, 0) ELSE row[4] END}  // see graphs_create
WITH row, synset
UNWIND row[5] AS sense
MATCH (term:Term {text: sense[0]})
CREATE (term)-[:SENSE {rank: sense[1], count: sense[2]}]->(synset)
