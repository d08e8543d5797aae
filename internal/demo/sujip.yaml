contact: demo@example.org
timezone: Asia/Seoul
server: {edit: true}    # the dashboard may add and mend sources
network:
  allow: [127.0.0.1/32] # the practice site is on this machine
  delay: 0s             # a real site gets 2s..4s

sources:
  - name: newsroom
    url: http://practice.example/news?page={page}
    items: ul.news > li
    fields:
      title: h3
      url: a@href
      published: {select: .date, type: date}
    pages: {start: 1}
    detail:
      fields:
        body: {auto: text}
    mode: new
    schedule: "0 4 * * *"
    ignore_robots: our own site

  - name: prices
    url: http://practice.example/prices
    items: table.board tbody tr
    key: [server]
    fields:
      server: .server
      amount: {select: .amount, type: int}
      price: {select: .price, type: price}
    schedule: "0 7 * * *"

  - name: trades
    url:
      - {url: "http://practice.example/trades/1", set: {server: 가람}}
      - {url: "http://practice.example/trades/2", set: {server: 나래}}
      - {url: "http://practice.example/trades/3", set: {server: 누리}}
      - {url: "http://practice.example/trades/4", set: {server: 다온}}
    items: table.trades tr
    key: [id]
    fields:
      id: td:nth-child(1)
      day: {select: "td:nth-child(2)", type: date}
      gold: {select: "td:nth-child(3)", type: int}
      won: {select: "td:nth-child(4)", type: price}
    schedule: "30 0 * * *"

  - name: blog
    url: http://practice.example/blog/feed.xml
    format: feed
    schedule: "0 12 * * *"

  # This page has just been redesigned. `sujip repair concerts --write` mends the source.
  - name: concerts
    url: http://practice.example/concerts
    items: ul.shows > li
    fields:
      title: a.title
      url: a.title@href
      venue: .venue
      day: {select: .date, type: date}
      price: {select: .price, type: price}
    schedule: "0 6 * * *"
    terms: {url: "http://practice.example/terms", allowed: true}

reports:
  - name: morning
    subject: "시세 리포트 {date}"
    queries:
      - title: Won per 100 million gold, weighted by volume
        chart: line
        sql: |
          SELECT day, server, CAST(ROUND(SUM(won) * 1e8 / SUM(gold)) AS INTEGER) AS won
          FROM trades WHERE day >= date('now', '+9 hours', '-14 days')
          GROUP BY day, server ORDER BY day DESC, server
      - title: The latest news
        sql: SELECT published, title FROM newsroom ORDER BY published DESC LIMIT 3
