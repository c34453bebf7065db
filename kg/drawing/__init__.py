"""Draw scene graphs as pages, figures and galleries. Only `stored` reads the database."""
