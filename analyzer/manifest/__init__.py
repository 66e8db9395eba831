"""The permission manifest: the one interface between analysis and every other command."""
