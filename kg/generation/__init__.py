"""`kgctl generate`: photographs, or stored boxes, in; a source for each model, and their alignment, out."""
