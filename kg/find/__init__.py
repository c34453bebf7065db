"""Find images by meaning: plain words in, one Cypher query out."""
