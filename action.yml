name: koordctl gate
description: Fails a job if a release would not fit or not go out, by simulating it on a dump of the cluster.

inputs:
  files:
    description: The cluster's dump and the rendered manifests, one path on each line.
    required: true
  namespace:
    description: The namespace of the manifests that name none.
  expect:
    description: A file of expectations.
  arguments:
    description: A question, such as drill, and further options of koordctl simulate. One on each line, with its value.
  junit:
    description: A file to write a JUnit report to.
  html:
    description: A file to write an HTML report to.
  release-url:
    description: The folder that has the tarballs and SHA256SUMS. By default, the release of this action's own version.
  sha256:
    description: The SHA-256 that the tarball must have. By default, the one in the release's SHA256SUMS.
  koordctl:
    description: A koordctl that is on the runner already. With it, nothing is downloaded.

outputs:
  exit-code:
    description: 0 for a pass, 1 for a failure, 2 for bad input, 3 if it could not run or needs what is not modelled.
    value: ${{ steps.gate.outputs.exit-code }}

# Inputs reach the scripts only as variables, so that their text is never run.
runs:
  using: composite
  steps:
    - name: Download koordctl
      if: inputs.koordctl == ''
      shell: bash
      env:
        RELEASE_URL: ${{ inputs.release-url }}
        SHA256: ${{ inputs.sha256 }}
        REPOSITORY: ${{ github.action_repository || github.repository }}
      run: |
        version=$("$GITHUB_ACTION_PATH/packaging/version")
        release=${RELEASE_URL:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v$version}
        "$GITHUB_ACTION_PATH/packaging/ci/download" "$release" "$version" "$RUNNER_TEMP/koordctl" "$SHA256" >>"$GITHUB_PATH"

    - name: Simulate
      id: gate
      shell: bash
      env:
        KOORD_FILES: ${{ inputs.files }}
        KOORD_NAMESPACE: ${{ inputs.namespace }}
        KOORD_EXPECT: ${{ inputs.expect }}
        KOORD_ARGUMENTS: ${{ inputs.arguments }}
        KOORD_JUNIT: ${{ inputs.junit }}
        KOORD_HTML: ${{ inputs.html }}
        KOORDCTL: ${{ inputs.koordctl }}
      run: |
        # The report quotes the manifests, and the runner would take a line such as ::add-mask:: for a command.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
        echo "::stop-commands::$token"
        status=0
        { "$GITHUB_ACTION_PATH/packaging/ci/gate" | tee -a "$GITHUB_STEP_SUMMARY"; } 2>&1 || status=$?
        echo "::$token::"
        echo "exit-code=$status" >>"$GITHUB_OUTPUT"
        exit "$status"
