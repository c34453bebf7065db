// Which of kgctl's labels some node already has.
UNWIND [
  ['Term', EXISTS { (:Term) }], ['Synset', EXISTS { (:Synset) }], ['Source', EXISTS { (:Source) }],
  ['Image', EXISTS { (:Image) }], ['ImageKey', EXISTS { (:ImageKey) }],
  ['SceneGraph', EXISTS { (:SceneGraph) }], ['Object', EXISTS { (:Object) }],
  ['Caption', EXISTS { (:Caption) }]
] AS use
WITH use WHERE use[1]
RETURN use[0] AS label
