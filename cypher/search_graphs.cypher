// Every vector is scored: the approximate index can lose a graph altogether among many equal ones.
// Neo4j reports (1 + cosine) / 2. A photograph with two graphs is listed once, by the better.
MATCH (graph:SceneGraph {source: $source})-[:DEPICTS]->(image)
WHERE graph[$stamp] = $fingerprint + graph.digest
WITH image, collect([2 * vector.similarity.cosine(graph[$property], $vector) - 1, graph.key]) AS scored
WITH image, reduce(best = [-2, null], next IN scored | CASE WHEN next[0] > best[0] THEN next ELSE best END) AS best
WHERE best[1] IS NOT NULL
RETURN image.key AS image, best[1] AS key, best[0] AS score
ORDER BY score DESC, key LIMIT $limit
