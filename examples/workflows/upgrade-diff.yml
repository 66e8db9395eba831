# For operators: when a pull request bumps Karpenter, post what that does to its permissions.
name: Explain the upgrade

on:
  pull_request:
    paths: [karpenter/Chart.yaml]

permissions:
  contents: read
  pull-requests: write

jobs:
  diff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # The merge commit, and the base as its first parent.
          persist-credentials: false
      - name: Read the version before and after
        id: versions
        run: |
          version() {
            git show "$1:karpenter/Chart.yaml" |
              yq '.dependencies[] | select(.name == "karpenter") | .version' |
              grep -Ex -m 1 'v?[0-9][0-9A-Za-z.-]*'
          }
          old=$(version HEAD^1)
          new=$(version HEAD)
          printf 'old=%s\nnew=%s\n' "$old" "$new" >>"$GITHUB_OUTPUT"
      - if: steps.versions.outputs.old != steps.versions.outputs.new
        uses: OWNER/callpath@v0.1.0
        with:
          arguments: >-
            diff ${{ steps.versions.outputs.old }} ${{ steps.versions.outputs.new }}
            -c karpenter/values.yaml -c karpenter/nodes --policy karpenter/iam --format markdown
          summary: true
          # A fork's token cannot comment.
          comment: ${{ !github.event.pull_request.head.repo.fork }}
