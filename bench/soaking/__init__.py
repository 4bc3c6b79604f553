"""The soak test that bench/soak runs."""
