"""Each module with a `run` makes one table of the docs: `python -m benchmarks NAME --data DIR`."""
