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
      # Each layer names the packages of sujip that it may import. docs/architecture.md describes them.
      rules:
        shared:
          list-mode: lax
          files: ["**/internal/{model,edit}/**", "!$test"]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
            - {pkg: net/http$, desc: this layer never touches the web}
        pure-readers:
          list-mode: lax
          files: ["**/internal/{value,loosejson,sheet,site,condition,html}/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/value, sujip/internal/loosejson, sujip/internal/html]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
            - {pkg: net/http$, desc: this layer never touches the web}
        extract:
          list-mode: lax
          files: ["**/internal/{extract,infer}/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/condition, sujip/internal/config, sujip/internal/value, sujip/internal/loosejson, sujip/internal/sheet, sujip/internal/html, sujip/internal/extract, sujip/internal/edit]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
            - {pkg: net/http$, desc: this layer never touches the web}
        verdict:
          list-mode: lax
          files: ["**/internal/verdict/**", "!$test"]
          allow: [sujip/internal/model]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
            - {pkg: net/http$, desc: this layer never touches the web}
        config:
          list-mode: lax
          files: ["**/internal/config/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/condition, sujip/internal/value, sujip/internal/html]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
        services:
          list-mode: lax
          files: ["**/internal/{service,blob,schedule,export,chart,k8s,archive}/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/config, sujip/internal/service, sujip/internal/blob, sujip/internal/export]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
        fetch:
          list-mode: lax
          files: ["**/internal/fetch/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/config, sujip/internal/html, sujip/internal/fetch, sujip/internal/blob]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
        collect:
          list-mode: lax
          files: ["**/internal/collect/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/config, sujip/internal/fetch, sujip/internal/blob, sujip/internal/extract, sujip/internal/site, sujip/internal/verdict]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
        recordings:
          list-mode: lax
          files: ["**/internal/recording/**", "!$test"]
          allow: [sujip/internal/fetch/warc]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
        store:
          list-mode: lax
          files: ["**/internal/store/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/condition, sujip/internal/config]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: net/http$, desc: this layer never touches the web}
        ingest:
          list-mode: lax
          files: ["**/internal/ingest/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/condition, sujip/internal/config, sujip/internal/value, sujip/internal/verdict, sujip/internal/store]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
            - {pkg: net/http$, desc: this layer never touches the web}
        notify:
          list-mode: lax
          files: ["**/internal/notify/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/config, sujip/internal/service, sujip/internal/store, sujip/internal/notify, sujip/internal/export, sujip/internal/chart, sujip/internal/schedule]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
        redis-transport:
          list-mode: lax
          files: ["**/internal/stream/*.go", "!$test"]
          allow: [sujip/internal/model, sujip/internal/config, sujip/internal/service]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
            - {pkg: net/http$, desc: this layer never touches the web}
        redis-users:
          list-mode: lax
          files: ["**/internal/stream/*/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/config, sujip/internal/stream, sujip/internal/collect, sujip/internal/verdict, sujip/internal/ingest, sujip/internal/store, sujip/internal/fetch/gate]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
        postings:
          list-mode: lax
          files: ["**/internal/posting/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/config, sujip/internal/value, sujip/internal/loosejson, sujip/internal/html, sujip/internal/fetch, sujip/internal/service, sujip/internal/store, sujip/internal/posting]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
        demo:
          list-mode: lax
          files: ["**/internal/demo/**", "!$test"]
          allow: [sujip/internal/model, sujip/internal/config, sujip/internal/store]
          deny:
            - {pkg: sujip/internal, desc: that is not below this layer}
            - {pkg: database/sql, desc: only store writes SQL}
        app:
          list-mode: lax
          files: ["**/internal/app/**", "!$test"]
          deny:
            - {pkg: sujip/internal/cli, desc: a use case has no flags}
            - {pkg: sujip/internal/web, desc: a use case has no HTTP}
            - {pkg: database/sql, desc: only store writes SQL}
        front-ends:
          list-mode: lax
          files: ["**/internal/{cli,web,mcp}/**", "!$test"]
          deny:
            - {pkg: sujip/internal/extract, desc: call app}
            - {pkg: sujip/internal/infer, desc: call app}
            - {pkg: sujip/internal/stream, desc: call app}
            - {pkg: sujip/internal/fetch/browser, desc: call app}
            - {pkg: database/sql, desc: only store writes SQL}
        # A folder that is new or has moved matches no rule above, and must be given its layer.
        no-layer:
          list-mode: lax
          files: ["**/internal/**", "!**/internal/{model,edit,value,loosejson,sheet,site,condition,html,extract,infer,verdict,config,service,blob,schedule,export,chart,k8s,archive,fetch,collect,recording,store,ingest,notify,stream,posting,demo,app,cli,web,mcp,testkit}/**", "!$test"]
          deny:
            - {pkg: sujip/internal, desc: give this folder a layer in .golangci.yml}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
