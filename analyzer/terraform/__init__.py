"""A partial evaluator of Terraform source: what cannot be known before `apply` stays a named unknown."""
