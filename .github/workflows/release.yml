# Publishes the package, the chart and the image for a tag such as v1.2.3. That tag is also the Action's version.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: make dist TAG="$GITHUB_REF_NAME"
      - run: make lint quick
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  chart-and-image:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    env:
      REGISTRY: ${{ vars.REGISTRY }}  # a host and a path, such as registry.example.org/platform
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Log in
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          helm registry login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
      - name: Push the image
        run: |
          version=${GITHUB_REF_NAME#v}
          docker build --label "org.opencontainers.image.version=$version" --tag "$REGISTRY/nodemill:$version" .
          docker push "$REGISTRY/nodemill:$version"
      - name: Push the chart
        run: helm push dist/chart/*.tgz "oci://$REGISTRY/charts"

  package:  # last, as a version of a Python package can be uploaded only once
    needs: chart-and-image
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write  # for the GitHub release
      id-token: write  # for trusted publishing
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: dist/python
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/python/*.whl dist/python/*.tar.gz dist/chart/*.tgz
