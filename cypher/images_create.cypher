UNWIND $images AS row
CREATE (image:Image {key: row.key})
WITH image, row
UNWIND row.keys AS key
MATCH (name:ImageKey {key: key})
FOREACH (old IN [(name)-[link:NAMES]->() | link] | DELETE old)
CREATE (name)-[:NAMES]->(image)
