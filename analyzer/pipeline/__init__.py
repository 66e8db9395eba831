"""From a version's name to its manifest."""
