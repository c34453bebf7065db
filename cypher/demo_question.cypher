MATCH (graph:SceneGraph {source: $source})-[:HAS_OBJECT]->(rider)-[:RELATES {lemma: 'ride'}]->(mount)
WHERE 'brown' IN mount.attributes AND EXISTS {
  (mount)-[:LABELLED]->(:Term)-[:SENSE {rank: 1}]->()-[:HYPERNYM*]->(:Synset {name: 'animal.n.01'})
}
RETURN graph.key AS image, rider.label AS rider, mount.label AS mount, mount.attributes AS attributes
