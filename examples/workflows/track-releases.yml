# For anyone: keep a manifest of every upstream release in this repository.
name: Track upstream's permissions

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: write

jobs:
  manifests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: ~/.cache/callpath
          key: callpath-${{ github.run_id }}
          restore-keys: callpath-
      - uses: OWNER/callpath@v0.1.0
        with:
          arguments: manifest v1.0.0..latest -o manifests
      - name: Commit what is new
        run: |
          git add manifests
          git diff --cached --quiet && exit
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message 'Update permission manifests'
          git push
