// Captions belong to other sources too, so they can outlive the graphs for whose sake they were embedded.
MATCH (caption:Caption)
WHERE caption[$stamp] IS NOT NULL
  AND NOT EXISTS { (caption)-[:DESCRIBES]->()<-[:DEPICTS]-(graph) WHERE graph.source = $source }
WITH caption LIMIT 5000
REMOVE caption[$stamp], caption[$property]
RETURN count(*) AS forgotten
