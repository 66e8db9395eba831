"""The files of a git ref or a directory, and of the modules that it pins."""
