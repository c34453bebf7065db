// The index reports (1 + cosine) / 2. A photograph with two graphs is listed once, by the better.
CALL db.index.vector.queryNodes($index, $candidates, $vector) YIELD node AS graph, score
WHERE graph[$stamp] = $fingerprint + graph.digest
MATCH (graph)-[:DEPICTS]->(image)
WITH image, graph, 2 * score - 1 AS score ORDER BY score DESC, graph.key
WITH image, collect(graph.key)[0] AS key, max(score) AS score
RETURN image.key AS image, key, score
ORDER BY score DESC, key LIMIT $limit
