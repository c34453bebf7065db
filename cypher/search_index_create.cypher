// Neo4j takes no parameter for the label or the property here. kgctl puts in Caption for the captions' index,
// and a property name that it makes from a hash. Quantisation is off so that scores are exact.
CREATE VECTOR INDEX $index IF NOT EXISTS FOR (node:SceneGraph) ON node.vector_property
OPTIONS {indexConfig: {
  `vector.dimensions`: $width, `vector.similarity_function`: 'cosine', `vector.quantization.enabled`: false
}}
