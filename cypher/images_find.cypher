UNWIND $keys AS key
MATCH (:ImageKey {key: key})-[:NAMES]->(image)
RETURN key, image.key AS image
