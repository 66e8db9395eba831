"""What `explain`, `diff`, `history` and `report` find in manifests, before any of it is put into words."""
