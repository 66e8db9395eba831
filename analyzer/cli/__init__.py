"""The callpath command."""
