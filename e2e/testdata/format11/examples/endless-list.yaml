# Four categories of a list that grows as it is scrolled, replaced every night with each row's position.
# If a scroll is cut short, or one category cannot be read, last night's rows stay.
contact: ops@example.org
timezone: Asia/Seoul

sources:
  - name: tickets
    url:
      - {url: "https://tickets.example/ranking?genre=musical", set: {category: musical}}
      - {url: "https://tickets.example/ranking?genre=concert", set: {category: concert}}
      - {url: "https://tickets.example/ranking?genre=play", set: {category: play}}
      - {url: "https://tickets.example/ranking?genre=classic", set: {category: classic}}
    browser:
      wait: ul.ranking > li
      steps:
        - scroll: 100
    items: ul.ranking > li
    fields:
      rank: {auto: position}
      title: .title
      url: a@href
      venue: .venue
      opens: {select: .period, type: date}
      poster: img@src
    key: [category, url] # a show may be in two categories
    mode: snapshot
    schedule: "0 3 * * *"
