// The distinct labels of some sources, each with the synsets that came with it.
MATCH (graph:SceneGraph)-[:HAS_OBJECT]->(object)
WHERE graph.source IN $sources
RETURN DISTINCT object.label AS label, object.synsets AS synsets
