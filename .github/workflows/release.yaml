name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      - name: Build the tarball, the package and the image on Debian 12
        run: |
          mkdir dist
          docker run --rm --init --env SOURCE_DATE_EPOCH="$(git log -1 --format=%ct)" \
            --volume "$RUNNER_TEMP/bin/micromamba:/usr/local/bin/micromamba:ro" \
            --volume "$PWD:/checkout:ro" --volume "$PWD/dist:/dist" debian:12 \
            sh -c 'cp -r /checkout /koordctl && exec /koordctl/packaging/build-release /dist "$1"' sh "$GITHUB_REF_NAME"
      - name: Hold the tarball against the recorded decisions of kube-scheduler
        run: |
          tar --extract --file dist/koordctl-*.tar.gz --directory "$RUNNER_TEMP"
          python3 scripts/oracle/compare.py "$RUNNER_TEMP"/koordctl-*/bin/koordctl tests/oracle/cases/*
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Add the GitLab template, the krew manifest and the checksums
        run: |
          cp packaging/ci/koordctl.gitlab-ci.yml dist
          home=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          packaging/describe-release dist --homepage "$home" --download-url "$home/releases/download/$GITHUB_REF_NAME"
      - name: Make a draft of the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --title "koordctl ${GITHUB_REF_NAME#v}" \
            --notes "CHANGELOG.md has the changes and the upgrade steps, and docs/install.md says which file to take."
