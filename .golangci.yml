version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        pure-readers:
          files: ["**/internal/{value,extract,verdict,html/*}/*.go", "!$test"]
          deny:
            - {pkg: net/http$, desc: these packages are pure functions of their input}
            - {pkg: database/sql, desc: these packages are pure functions of their input}
        collect-writes-no-sql:
          files: ["**/internal/collect/*.go", "!$test"]
          deny:
            - {pkg: sujip/internal/store, desc: collect hands batches to a sink}
        ingest-stays-off-the-web:
          files: ["**/internal/{ingest,store}/*.go", "!$test"]
          deny:
            - {pkg: sujip/internal/fetch/gate, desc: only collect fetches}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
