# A shop by category, with each product's options and reviews in tables of their own.
# If a category fails or leaves the menu, last night's rows stay.
contact: ops@example.org
timezone: Asia/Seoul

sources:
  - name: shop
    url: https://shop.example/
    via:
      - items: nav.categories a
        fields:
          url: "@href"
          category: "."
    items: ul.products > li
    fields:
      name: .name
      url: {select: a@href, drop_params: [from]} # the same product in any category
      price: {select: .price, type: price}
    pages: {next: a.next@href}
    detail:
      children:
        options:
          items: table.options tr
          key: [size]
          fields:
            size: td:nth-child(1)
            price: {select: "td:nth-child(2)", type: price}
        reviews:
          items: .review
          key: [id]
          mode: upsert # the page shows only the latest, so the older ones are kept
          fields:
            id: "@data-id"
            stars: {select: .stars, type: int}
            written: {select: time, type: date}
            text: {select: p, redact: true}
    mode: snapshot
    schedule: "0 3 * * *"
