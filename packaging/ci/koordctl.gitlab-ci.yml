# A GitLab CI template that fails a pipeline if a release would not fit or not go out. Copy it into your project,
# include it, and extend .koordctl-gate: see docs/ci-recipes.md.
#
#   KOORD_TARBALL_URL  where a release's tarball for the runner's architecture is
#   KOORD_SHA256       its SHA-256, from the release's SHA256SUMS
#   KOORD_FILES        the cluster's dump and the rendered manifests, one path on each line
#   KOORD_NAMESPACE    optional: the namespace of the manifests that name none
#   KOORD_EXPECT       optional: a file of expectations
#   KOORD_ARGUMENTS    optional: a question, such as drill, and further options, one on each line with its value
.koordctl-gate:
  # Any image will do that has glibc, bash, curl and tar.
  image: buildpack-deps:bookworm-curl
  variables:
    KOORD_JUNIT: koordctl-junit.xml
    KOORD_HTML: koordctl-report.html
  script:
    - |
      installed=$(mktemp -d)
      curl --fail --silent --show-error --location --globoff --proto-redir =https --retry 3 \
        --url "${KOORD_TARBALL_URL:?must be set}" --output "$installed/tarball"
      actual=$(sha256sum <"$installed/tarball" | cut -d ' ' -f 1)
      if [ "$actual" != "${KOORD_SHA256:?must be set}" ]; then
        echo "error: the tarball has the SHA-256 $actual, which is not KOORD_SHA256" >&2
        exit 3
      fi
      tar --extract --gzip --no-same-owner --strip-components=1 --directory "$installed" --file "$installed/tarball"
    - KOORDCTL=$installed/bin/koordctl "$installed/share/koordctl/ci/gate"
  artifacts:
    when: always
    paths:
      - $KOORD_HTML
    reports:
      junit: $KOORD_JUNIT
