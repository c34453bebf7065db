// A source's graphs without their contents.
MATCH (graph:SceneGraph {source: $source})-[:DEPICTS]->(image)
RETURN graph.key AS key, image.key AS image, graph.digest AS digest, graph.path AS path,
       graph.width AS width, graph.height AS height, graph.object_count AS objects,
       graph.relation_count AS relations, graph.inputs_digest AS inputs_digest
