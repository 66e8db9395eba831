"""Which objects and functions flow where, and the call graph that follows."""
