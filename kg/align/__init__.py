"""Entity Synset Alignment: several graphs of one picture in, one graph out."""
