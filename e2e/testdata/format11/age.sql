-- Moves every time in the bookkeeping by the same amount, so that the last run began ten minutes ago.
-- Leases have then run out, and pauses, validators, robots.txt, marks and letters have not, in whatever year.
CREATE TEMP TABLE shift AS SELECT (unixepoch() - 600) * 1000 - max(started_ms) AS ms FROM sujip_runs;
UPDATE sujip_runs SET started_ms = started_ms + ms FROM shift;
UPDATE sujip_open_runs SET applied = json_set(applied, '$.run.started', strftime('%Y-%m-%dT%H:%M:%SZ', applied ->> '$.run.started', (ms / 1000) || ' seconds'))
  FROM shift WHERE applied IS NOT NULL;
UPDATE sujip_open_runs SET announcement = json_set(announcement, '$.started', strftime('%Y-%m-%dT%H:%M:%SZ', announcement ->> '$.started', (ms / 1000) || ' seconds'))
  FROM shift;
UPDATE sujip_sources SET lease_until_ms = lease_until_ms + ms FROM shift WHERE lease_until_ms > 0;
UPDATE sujip_sources SET last_ok_ms = last_ok_ms + ms FROM shift WHERE last_ok_ms > 0;
UPDATE sujip_urls SET read_ms = read_ms + ms FROM shift;
UPDATE sujip_urls SET history = json_set(history, '$.validated', strftime('%Y-%m-%dT%H:%M:%SZ', history ->> '$.validated', (ms / 1000) || ' seconds'))
  FROM shift WHERE history ->> '$.validated' IS NOT NULL;
UPDATE sujip_marks SET at_ms = at_ms + ms FROM shift;
UPDATE sujip_changes SET at_ms = at_ms + ms FROM shift;
UPDATE sujip_removals SET at_ms = at_ms + ms FROM shift;
UPDATE sujip_receipts SET at_ms = at_ms + ms FROM shift;
UPDATE sujip_evidence SET at_ms = at_ms + ms FROM shift;
UPDATE sujip_tasks SET claimed_ms = claimed_ms + ms FROM shift;
UPDATE sujip_hosts SET paused_until_ms = paused_until_ms + ms FROM shift;
UPDATE sujip_robots SET fetched_ms = fetched_ms + ms FROM shift;
UPDATE sujip_outbox SET created_ms = created_ms + ms FROM shift;
UPDATE sujip_moves SET at_ms = at_ms + ms FROM shift;
UPDATE sujip_logins SET expires_ms = expires_ms + ms FROM shift;
UPDATE sujip_unwatched SET at_ms = at_ms + ms FROM shift;
