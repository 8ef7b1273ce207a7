name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  viewer:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: ./dev dist
      - name: Check that the tag names this version
        run: test "$(target/release/whyplan --version)" = "whyplan ${GITHUB_REF_NAME#v}"
      - run: mkdir release && cp dist/whyplan.html target/npm/whyplan-*.tgz release
      - uses: actions/upload-artifact@v7
        with:
          name: viewer
          path: release

  program:
    needs: viewer
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      WHYPLAN_VIEWER: ${{ github.workspace }}/viewer/whyplan.html
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: viewer
          path: viewer
      - run: rustup toolchain install stable --profile minimal --target "$TARGET"
      - name: Link statically, so that the program runs where the C library is older than this runner's
        if: runner.os == 'Linux'
        run: echo 'RUSTFLAGS=-C target-feature=+crt-static' >> "$GITHUB_ENV"
      - run: cargo +stable build --release --locked -p whyplan --target "$TARGET"
      - name: Pack
        run: |
          mkdir release
          cp LICENSE-* "target/$TARGET/release"
          cd "target/$TARGET/release"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "../../../release/whyplan-$TARGET.zip" whyplan.exe LICENSE-*
          else
            tar -czf "../../../release/whyplan-$TARGET.tar.gz" whyplan LICENSE-*
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: release

  publish:
    needs: [test, program]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum whyplan* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes whyplan* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
