# Publishes to npm the version that a tag such as v1.2.3 names. npm must list this workflow and the environment "npm"
# as the package's trusted publisher, so no token is stored.
name: Publish

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: publish
  cancel-in-progress: false

jobs:
  pack:
    name: Test and pack
    runs-on: ubuntu-latest
    timeout-minutes: 40
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-node@a0853c24544627f65ddf259abe73b1d18a591444 # v5.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - name: Check that the package and the changelog have the tag's version
        run: |
          test "v$(node -p 'require("./package.json").version')" = "$GITHUB_REF_NAME"
          grep -Fx "## ${GITHUB_REF_NAME#v}" CHANGELOG.md
      - run: bash .ci/run
      - name: Pack, with the repository that npm's provenance check expects
        run: |
          npm pkg set repository.type=git repository.url="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm pack
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4
        with:
          name: package
          path: git-loopx-*.tgz
          if-no-files-found: error

  # This job alone may publish, and it runs none of the project's code or dependencies.
  publish:
    name: Publish
    needs: pack
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: npm
    permissions:
      id-token: write # proves to npm which workflow is publishing
    steps:
      - uses: actions/setup-node@a0853c24544627f65ddf259abe73b1d18a591444 # v5.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          name: package
      - run: npm publish ./git-loopx-*.tgz
