# The feeds in your own table `blogs` fill your own table `posts`. tech-blogs.sql creates both.
contact: ops@example.org
timezone: Asia/Seoul
database: ${DATABASE_URL:-sujip.db}

sources:
  - name: blog-entries
    # Each row is a feed, and blog_id becomes a text field of its items.
    url_sql: SELECT feed_url AS url, id AS blog_id FROM blogs WHERE active ORDER BY id
    format: feed
    mode: new
    after_sql:
      - |
        INSERT INTO posts (url, blog_id, title, author, published, thumbnail, content)
        SELECT e.url, b.id, e.title, e.author, e.published, e.image, e.content
        FROM blog_entries e JOIN blogs b ON b.id = CAST(e.blog_id AS integer)
        WHERE e._source = :source AND e._first_run > :last_run AND e.url IS NOT NULL
        ON CONFLICT (url) DO NOTHING
    schedule: "0 * * * *"
