# For a program's maintainers: fail when a change needs a permission that the published policy lacks.
name: Check the published policy

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/callpath@v0.1.0
        with:
          arguments: check . --policy docs/iam-policy.json --format markdown
          summary: true
