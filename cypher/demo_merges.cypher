// What merged, and why.
MATCH (graph:SceneGraph {source: $source})-[:HAS_OBJECT]->(merged)-[link:MERGED_FROM]->(input)
WHERE size(merged.sources) > 1 AND input.label <> merged.label
RETURN graph.key AS image, merged.label AS object, input.label AS `also called`, input.source AS by,
       link.iou AS iou, link.reason AS why
ORDER BY image, object, by
