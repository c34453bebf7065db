// The captions of a source's images, whichever source stored them. One node stands for all copies of a caption.
MATCH (:SceneGraph {source: $source})-[:DEPICTS]->(image)<-[:DESCRIBES]-(caption)
WITH image, caption.text AS text, collect(caption) AS copies
WHERE none(copy IN copies WHERE coalesce(copy[$stamp], '') = $fingerprint)
RETURN elementId(coalesce(head([copy IN copies WHERE copy[$stamp] IS NOT NULL]), copies[0])) AS node, text
