# The two legs of docs/testing.md. To use them in your project, change the lines marked CHANGE.
name: reach

on: [push, pull_request]

permissions:
  contents: read

jobs:
  leg:
    name: ${{ matrix.leg }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        leg: [record, tree]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/reach/tools
          key: reach-tools-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('reach.toml') }}
          restore-keys: reach-tools-${{ runner.os }}-${{ runner.arch }}-

      # CHANGE: cargo install --locked --git URL --rev COMMIT wasm-reach, at the version that made your record.
      - name: Install reach
        run: cargo install --locked --path .

      - name: Record leg
        if: matrix.leg == 'record'
        run: |
          reach make --locked
          reach test --junit reach-junit.xml

      # CHANGE: build your crate over the package of record, such as with wasm-pack build --out-dir dist-record.
      - name: Build the package from the tree
        if: matrix.leg == 'tree'
        run: |
          rustup target add wasm32-unknown-unknown
          tests/demo/build dist-record

      - name: Tree leg
        if: matrix.leg == 'tree'
        run: |
          reach make
          reach test --deny-newer --junit reach-junit.xml

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: reach-${{ matrix.leg }}
          path: |
            dist/manifest.json
            reach-junit.xml
