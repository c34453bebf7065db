// Synsets with their senses. graphs_create explains range(1, 0).
UNWIND $rows AS row
CREATE (synset:Synset {
  name: row[0], pos: row[1], category: row[2], gloss: row[3],
  usages: CASE size(row[4]) WHEN 0 THEN range(1, 0) ELSE row[4] END
})
WITH row, synset
UNWIND row[5] AS sense
MATCH (term:Term {text: sense[0]})
CREATE (term)-[:SENSE {rank: sense[1], count: sense[2]}]->(synset)
