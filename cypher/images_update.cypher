// Give an existing Image its key and the ImageKeys that now name it.
UNWIND $images AS row
MATCH (image) WHERE elementId(image) = row.node
SET image.key = row.key
WITH image, row
UNWIND row.keys AS key
MATCH (name:ImageKey {key: key}) WHERE NOT (name)-[:NAMES]->(image)
FOREACH (old IN [(name)-[link:NAMES]->() | link] | DELETE old)
CREATE (name)-[:NAMES]->(image)
