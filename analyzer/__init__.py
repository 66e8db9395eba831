"""The IAM permissions that a Go program needs, read from its source."""

__version__ = "0.1.0"
