// One graph's objects and relations, as Neo4j Browser draws them.
MATCH (:ImageKey {key: $key})-[:NAMES]->()<-[:DEPICTS]-(graph:SceneGraph {source: $source, key: $key})
MATCH (graph)-[:HAS_OBJECT]->(object)
OPTIONAL MATCH (object)-[relation:RELATES]->()
RETURN object, relation
