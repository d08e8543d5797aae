# Every page of a manual, as Markdown. A page that leaves the site leaves the table.
contact: ops@example.org

sources:
  - name: manual
    url: https://docs.example/manual/
    format: site
    site:
      exclude: [/manual/releases/]
    mode: snapshot
    timeout: 12h
    schedule: "0 3 * * *"
