# A news list whose pages are kept, so that a mistake can be mended afterwards. See docs/recipes/wrong-element.md.
contact: ops@example.org
warc: {url: pages, keep: 180d}
sources:
  - name: news
    url: https://news.example/latest
    mode: new
    items: ul.stories > li
    fields:
      title: a
      url: a@href
    detail:
      fields:
        writer: .by
