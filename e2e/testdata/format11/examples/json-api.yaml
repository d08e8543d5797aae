# The JSON behind a JavaScript listing: a POST with a cursor, and a link built from each item's id.
contact: ops@example.org

sources:
  - name: jobs
    url: https://jobs.example/api/search
    headers: {Authorization: "Bearer ${JOBS_TOKEN}"}
    json: {team: backend, after: "{page}"}
    format: json
    items: data.postings
    pages: {cursor: data.nextCursor}
    key: [id]
    fields:
      id: {select: id, type: int}
      title: name
      url: {template: "/postings/{id}", type: url}
      skills: {select: tags.#.name, all: true, may_be_empty: true}
      deadline: {select: dueDate, type: date, year: future, may_be_empty: true}
    mode: snapshot
    schedule: "@every 6h"
