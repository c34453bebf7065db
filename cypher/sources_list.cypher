MATCH (source:Source)
CALL (source) {
  MATCH (graph:SceneGraph {source: source.name})-[:DEPICTS]->(image)
  RETURN count(DISTINCT image) AS images, sum(graph.object_count) AS objects,
         sum(graph.relation_count) AS relations, sum(graph.caption_count) AS captions
}
RETURN source.name AS name, images, objects, relations, captions
