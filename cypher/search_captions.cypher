// The index reports (1 + cosine) / 2.
CALL db.index.vector.queryNodes($index, $candidates, $vector) YIELD node AS caption, score
WHERE caption[$stamp] = $fingerprint
MATCH (caption)-[:DESCRIBES]->(image)<-[:DEPICTS]-(graph) WHERE graph.source = $source
RETURN image.key AS image, caption.text AS caption, min(graph.key) AS key, max(2 * score - 1) AS score
ORDER BY score DESC, key, caption LIMIT $limit
