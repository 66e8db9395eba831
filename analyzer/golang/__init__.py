"""Go source as packages, types and a small IR. Syntax nodes never leave this package."""
