# A board of game-money trades, collected politely every night, with a mail every morning.
contact: ops@example.org
timezone: Asia/Seoul

sources:
  - name: trades
    url: https://market.example/trades?page={page}
    items: table.trades tbody tr
    key: [id]
    fields:
      id: {select: "@data-id", type: int}
      server: .server
      quantity: {select: .quantity, type: int} # 1억3,000만
      won: {select: .price, type: int}         # 1,417,500원
      day: {select: .date, type: date}
    pages: {start: 1, max: 200}
    mode: new
    since: {field: day, within: 14d}
    schedule: "0 4 * * *"
    run_retries: 2

mail:
  url: smtp://sujip:${SMTP_PASSWORD}@mail.example:587
  from: sujip@example.org
alerts:
  to: [ops@example.org]

reports:
  - name: morning
    schedule: "0 8 * * *"
    to: [team@example.org]
    subject: "시세 리포트 {date}"
    queries:
      # Total won over total quantity weights each trade by its volume, and the .0 keeps the division exact.
      # SQLite's 'now' is UTC, so Seoul's yesterday is 9 hours on and a day back.
      - title: Yesterday's won per 100 million
        sql: |
          WITH daily AS (
            SELECT server, day, count(*) AS trades, sum(won) * 100000000.0 / sum(quantity) AS price
            FROM trades WHERE won > 0 AND quantity > 0 GROUP BY server, day
          )
          SELECT s.server, round(y.price) AS won, coalesce(y.trades, 0) AS trades,
                 round(y.price - b.price) AS change, round(100 * (y.price / b.price - 1), 1) AS percent
          FROM (SELECT DISTINCT server FROM trades) s
          LEFT JOIN daily y ON y.server = s.server AND y.day = date('now', '+9 hours', '-1 day')
          LEFT JOIN daily b ON b.server = s.server AND b.day = date('now', '+9 hours', '-2 days')
          ORDER BY s.server
      - title: The last two weeks
        chart: line
        sql: |
          SELECT day, server, round(sum(won) * 100000000.0 / sum(quantity)) AS won
          FROM trades WHERE won > 0 AND quantity > 0 AND day >= date('now', '+9 hours', '-14 days')
          GROUP BY day, server ORDER BY day DESC, server
