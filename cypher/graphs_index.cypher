// A source's graphs without their contents. One row, because the driver spends most of its time per row.
MATCH (graph:SceneGraph {source: $source})-[:DEPICTS]->(image)
RETURN collect([graph.key, image.key, graph.digest, graph.path, graph.width, graph.height,
                graph.object_count, graph.relation_count, graph.inputs_digest]) AS entries
