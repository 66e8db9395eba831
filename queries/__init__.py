"""tree-sitter patterns."""
