"""Times Farframe beside its peers. bench/run starts it."""
