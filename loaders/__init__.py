"""One module per file format or knowledge base."""
