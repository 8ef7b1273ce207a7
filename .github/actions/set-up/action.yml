name: Set up
description: Installs Rust and Node.js, and keeps the tools that ./dev builds from one run to the next

runs:
  using: composite
  steps:
    # A fixed version, so that a new release of clippy fails no build.
    - run: |
        rustup toolchain install 1.96.0 --profile minimal --component clippy,rustfmt
        rustup default 1.96.0
      shell: bash
    - uses: actions/setup-node@v5
      with:
        node-version: 22
    - uses: actions/cache@v5
      with:
        path: ~/.cache/whyplan
        key: tools-${{ runner.os }}-${{ hashFiles('Cargo.lock', 'scripts/tools.sh') }}
        restore-keys: tools-${{ runner.os }}-
