"""Scene-graph generation metrics, as pure functions on records and arrays. None of them needs torch."""
