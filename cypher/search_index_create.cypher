// Neo4j takes no parameter for the property here, so kgctl puts in a name that it makes from a hash.
// Quantisation is off so that the scores are those of `kgctl search`.
CREATE VECTOR INDEX $index IF NOT EXISTS FOR (node:SceneGraph) ON node.vector_property
OPTIONS {indexConfig: {
  `vector.dimensions`: $width, `vector.similarity_function`: 'cosine', `vector.quantization.enabled`: false
}}
