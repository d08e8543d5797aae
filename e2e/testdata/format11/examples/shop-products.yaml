# Every product of a shop, from its own page, with the history of its price.
contact: ops@example.org

sources:
  - name: products
    url: https://shop.example/collections/pantry
    items: .product-card
    fields:
      url: a@href
    pages: {next: "a[rel=next]@href"}
    detail:
      fields:
        name: {schema: Product.name, replace: {'^\[(NEW|SALE)\] *': ""}, required: true}
        price: {schema: Product.offers.price, type: price}
        currency: {schema: Product.offers.priceCurrency, type: currency}
        in_stock: {schema: Product.offers.availability, type: bool, may_be_empty: true}
        storage:
          label: Storage
          case: lower
          map: {keep chilled: fridge, keep frozen: freezer, "*": shelf}
        grams: {label: [Net weight, Weight], regex: '([\d,.]+) ?g\b', type: number}
        per_kg: {expr: "round(price / grams * 1000, 2)"}
    schedule: "0 5 * * *"
