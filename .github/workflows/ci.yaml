name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      # The system tests make namespaces and scratch cgroups, which takes a privileged container. Its /tmp is a volume,
      # because containerd cannot mount an overlay on the container's own.
      - name: Run .ci/run on Debian 12
        run: |
          docker run --rm --init --privileged --cgroupns=host --env CI=true --volume /tmp \
            --volume "$RUNNER_TEMP/bin/micromamba:/usr/local/bin/micromamba:ro" \
            --volume "$PWD:/checkout:ro" debian:12 \
            sh -c 'cp -r /checkout /koordctl && exec /koordctl/.ci/run'
