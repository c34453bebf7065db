// The keys that a bare id could stand for, such as vg:42 and coco:42.
MATCH (name:ImageKey)
WHERE name.key ENDS WITH $suffix
RETURN name.key AS key
