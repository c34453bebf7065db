// Lock the keys, which callers sort, until the transaction ends. Whoever changes an image's graphs holds its keys.
UNWIND $keys AS key
MERGE (name:ImageKey {key: key})
ON MATCH SET name.key = key
