name: callpath
description: Find the IAM permissions that a Go program needs, and optionally post the result on the pull request.

inputs:
  arguments:
    description: The command line after `callpath`. It is split into words as a shell would, but nothing is expanded.
    required: true
  summary:
    description: Add the standard output to the job's summary. Use it with `--format markdown`.
    default: "false"
  comment:
    description: Post the standard output on the pull request, updating the earlier comment. Needs `pull-requests` write.
    default: "false"
  comment-id:
    description: Letters, digits and hyphens that tell this step's comment from another callpath step's.
    default: callpath
  token:
    description: The token that posts the comment.
    default: ${{ github.token }}

outputs:
  file:
    description: The file that holds the standard output.
    value: ${{ steps.run.outputs.file }}
  status:
    description: The exit status. 1 means that `check` found an error, and 2 that there is no result.
    value: ${{ steps.run.outputs.status }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install callpath
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/callpath"
        "$RUNNER_TEMP/callpath/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - name: Run callpath
      id: run
      shell: bash
      env:
        ARGUMENTS: ${{ inputs.arguments }}
        SUMMARY: ${{ inputs.summary }}
      run: |
        file=$(mktemp "$RUNNER_TEMP/callpath-output.XXXXXX")
        status=0
        # -I keeps Python from importing anything out of the checked-out repository.
        "$RUNNER_TEMP/callpath/bin/python" -I -c '
        import os, shlex, sys
        from analyzer.cli.main import main
        sys.exit(main(shlex.split(os.environ["ARGUMENTS"])))
        ' >"$file" || status=$?
        printf 'file=%s\nstatus=%s\n' "$file" "$status" >>"$GITHUB_OUTPUT"
        # The output quotes analysed files, so the runner must not take any of it for a workflow command.
        pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$pause"
        cat "$file"
        printf '\n::%s::\n' "$pause"
        if [ "$SUMMARY" = true ]; then cat "$file" >>"$GITHUB_STEP_SUMMARY"; fi
        exit "$status"

    - name: Comment
      if: >-
        !cancelled() && inputs.comment == 'true' && github.event.pull_request.number
        && (steps.run.outputs.status == '0' || steps.run.outputs.status == '1')
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        FILE: ${{ steps.run.outputs.file }}
        MARKER: <!-- ${{ inputs.comment-id }} -->
        PULL: ${{ github.event.pull_request.number }}
      run: |
        { echo "$MARKER"; cat "$FILE"; } >"$FILE.comment"
        issues="repos/$GITHUB_REPOSITORY/issues"
        earlier=$(gh api --paginate "$issues/$PULL/comments" \
          --jq '.[] | select(.user.type == "Bot" and (.body | startswith(env.MARKER))) | .id' | tail -n 1)
        if [ -n "$earlier" ]; then
          gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$FILE.comment"
        else
          gh api --silent --method POST "$issues/$PULL/comments" --field "body=@$FILE.comment"
        fi
