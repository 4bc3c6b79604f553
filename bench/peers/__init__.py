"""Other renderers, each warm in a process of its own."""
