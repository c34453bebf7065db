// Neo4j reports (1 + cosine) / 2.
MATCH (graph:SceneGraph {source: $source})-[:DEPICTS]->(image)<-[:DESCRIBES]-(caption)
WHERE caption[$stamp] = $fingerprint
RETURN image.key AS image, caption.text AS caption, min(graph.key) AS key,
       max(2 * vector.similarity.cosine(caption[$property], $vector) - 1) AS score
ORDER BY score DESC, key, caption LIMIT $limit
