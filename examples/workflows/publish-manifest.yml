# For a program's maintainers: attach its permission manifest to each release.
name: Publish the permission manifest

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  manifest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/callpath@v0.1.0
        with:
          arguments: manifest ${{ toJSON(github.ref_name) }} --repo . -o permissions.json
      - name: Attach it to the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null || gh release create "$GITHUB_REF_NAME" --draft --verify-tag
          gh release upload "$GITHUB_REF_NAME" permissions.json --clobber
