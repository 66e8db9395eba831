"""A user's values, flags and resources, and gates evaluated against them."""
