"""Scene graphs and knowledge bases in Neo4j."""
