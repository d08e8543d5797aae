# A service that reads job postings, by URL or pasted text, over REST and GraphQL. It has no sources.
contact: ops@example.org
timezone: Asia/Seoul
database: ${DATABASE_URL:-sujip.db}

server:
  listen: 127.0.0.1:8080
  token: ${SUJIP_TOKEN}

postings:
  min_chars: 500
  browser: false # true renders a JavaScript shell, and needs Chromium
  # model: {url: "http://localhost:11434/v1", name: qwen3}
