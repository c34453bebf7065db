"""The Neo4j server that kgctl fetches and runs for itself."""
