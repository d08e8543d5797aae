# Company newsrooms in one MySQL table: crawlers publish to Redis, a loader stores, and each run is archived.
contact: ops@example.org
timezone: Asia/Seoul
database: ${DATABASE_URL}
redis: ${REDIS_URL}
archive:
  url: s3://newsrooms/raw
  endpoint: ${S3_ENDPOINT}
  formats: [csv, tsv]
alerts:
  webhook: ${ALERT_WEBHOOK}

# What all newsrooms share. Only a new article costs a request for its page.
defaults:
  table: company_news
  mode: new
  since: {field: published, within: 30d}
  detail:
    fields:
      body: {auto: text}
      image: {auto: image, may_be_empty: true}
  schedule: "0 4 * * *"
  run_retries: 1

sources:
  - name: acme # numbered pages
    url: https://acme.example/press?page={page}
    pages: {start: 1, max: 20}
    items: ul.news > li
    fields:
      company: {value: Acme}
      title: [h3, a.title]
      url: a@href
      published: {select: time, type: date}

  - name: hanbit # a notice board whose links are scripts, with a link to the next page
    url: https://hanbit.example/board/list.do
    pages: {next: a.next@href, max: 20}
    items: table.board tbody tr
    fields:
      company: {value: 한빛전자}
      title: td.subject
      number: {select: a@onclick, regex: '\d+', store: false}
      url: {template: "/board/view.do?no={number}", type: url}
      published: {select: td.date, type: date}

  - name: orbit # the JSON behind a "more" button
    url: https://orbit.example/api/news?after={page}
    format: json
    pages: {cursor: next, max: 20}
    items: articles
    fields:
      company: {value: Orbit}
      title: headline
      url: {select: path, type: url}
      published: {select: publishedAt, type: date}
    schedule: "0 */6 * * *"
