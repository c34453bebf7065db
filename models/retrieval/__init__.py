"""Image-caption retrieval: scene graphs, or photographs, and sentences in one space."""

import os

# Without this, DGL's first import writes to the user's home folder and prints to standard output.
os.environ.setdefault("DGLBACKEND", "pytorch")
