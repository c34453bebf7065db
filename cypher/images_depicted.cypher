// The Images under these keys that one of the sources depicts, with all of their graphs.
UNWIND $keys AS key
MATCH (:ImageKey {key: key})-[:NAMES]->(image)<-[:DEPICTS]-(graph)
WHERE graph.source IN $sources
WITH image, min(key) AS key
RETURN key, [(graph)-[:DEPICTS]->(image) | [graph.source, graph.key]] AS graphs
