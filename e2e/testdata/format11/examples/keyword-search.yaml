# A search API that needs a token: every keyword in every region, for the notices of the last three days.
contact: ops@example.org
timezone: Asia/Seoul

sources:
  - name: tenders
    url: https://tenders.example/v1/search
    login:
      oauth2: https://tenders.example/oauth/token
      client_id: "${TENDERS_CLIENT_ID}"
      client_secret: "${TENDERS_CLIENT_SECRET}"
      scope: search
    each:
      keyword: [C++, R&D, 데이터 분석]
      region: [seoul, busan]
    json:
      query: "{keyword}"
      region: "{region}"
      postedFrom: "{today-3d:%Y%m%d}"
      offset: "{page}"
    pages: {step: items, total: total}
    format: json
    items: results
    fields:
      id: id
      title: title
      budget: {select: budget, type: price, may_be_empty: true}
      posted: {select: posted, type: date}
    key: [keyword, id]
    # A narrow search may find nothing on one day, and a page or two on the next.
    expect: {min_items: 0, may_vary: true}
    schedule: "0 7 * * *"
