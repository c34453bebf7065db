CALL db.awaitIndex($index, 3600)
