"""Facts about AWS: which actions an SDK operation needs, and what IAM says of each."""
