# The config under which sujip.db was written. The site's address is part of the stored keys.
contact: ops@example.org
timezone: Asia/Seoul
network: {allow: [127.0.0.1/32, "::1/128"], delay: 0s, backoff: 1ms, retries: 0, cooldown: 0s}
alerts: {webhook: "http://127.0.0.1:21871/hook"}
reports: [{name: morning, schedule: "0 8 * * *", to: [team@example.org]}]
mail: {url: "smtp://127.0.0.1:21871", from: sujip@example.org}

defaults:
  items: li
  fields: {title: a, url: a@href, price: {select: b, type: int}}

sources:
  - name: types
    url: [{url: "http://127.0.0.1:21871/types.html", set: {shelf: 위}}]
    key: [url, big, amount, day, moment, stocked, title, tags]
    fields:
      note: {select: p, type: html}
      big: {select: .big, type: int}
      amount: {select: .amount, type: number}
      price: {select: b, type: price}
      currency: {from: price, type: currency}
      day: {select: .day, type: date}
      moment: {select: .moment, type: datetime}
      stocked: {select: .stocked, type: bool}
      tags: {select: i, all: true}
      seller: {select: .seller, redact: true}
      position: {auto: position}
      absent: {select: .absent, may_be_empty: true}
  - name: updated
    url: http://127.0.0.1:21871/goods.html
    notify: true
  - name: added
    url: http://127.0.0.1:21871/latest.html
    mode: new
    keep: {body: about}
    detail: {fields: {body: p}}
  - name: detailed
    url: http://127.0.0.1:21871/page1.html
    detail: {fields: {body: p}}
  - name: appended
    url: http://127.0.0.1:21871/goods.html
    mode: append
  - name: replaced
    url: http://127.0.0.1:21871/goods.html
    mode: snapshot
  - name: keyless
    url: http://127.0.0.1:21871/twins.html
    mode: snapshot
    key: []
  - name: feed
    url: http://127.0.0.1:21871/feed.xml
    format: feed
    items: null
    fields: null
    mode: new
  - name: doubted
    url: http://127.0.0.1:21871/doubted.html
  - name: half-read
    url: ["http://127.0.0.1:21871/goods.html", "http://127.0.0.1:21871/flaky.html"]
    table: shared
  - name: failing
    url: http://127.0.0.1:21871/flaky.html
    table: shared
  - name: paused
    url: http://localhost:21871/goods.html
  - name: forbidden
    url: http://127.0.0.1:21871/private/goods.html
  - name: unlicensed
    url: http://127.0.0.1:21871/goods.html
    terms: {allowed: false}
  - name: killed-reading
    url: http://127.0.0.1:21871/page{page}.html
    pages: {start: 1}
  - name: killed-feeding
    url: http://127.0.0.1:21871/goods.html
    after_sql:
      - INSERT INTO mine SELECT title FROM killed_feeding WHERE _source = :source AND _first_run > :last_run
      # This never ends while `hold` has a row.
      - WITH RECURSIVE spin(n) AS (SELECT n FROM hold UNION ALL SELECT n FROM spin) SELECT count(*) FROM spin
