"""Reading, evaluating and writing IAM policies."""
