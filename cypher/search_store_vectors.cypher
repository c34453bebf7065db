// Neo4j reuses the ids of deleted nodes, so each node must still hold what was embedded.
// A graph that says nothing gets the stamp, but no vector.
UNWIND $rows AS row
MATCH (node) WHERE elementId(node) = row.node
  AND (node:SceneGraph AND node.source = $source AND node.digest = row.content
       OR node:Caption AND node.text = row.content)
SET node[$stamp] = $fingerprint + coalesce(node.digest, '')
WITH node, row WHERE row.vector IS NOT NULL
CALL db.create.setNodeVectorProperty(node, $property, row.vector)
