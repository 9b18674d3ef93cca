# Every setting of every kind. A test fails when the API has one that is not here.
endpoints:
  - name: GitHub
    provider: github
    secret: ${MARKER}
    event_types: [push, "issues.*"]
    forward_headers: [x-note]
    reply: {status: 202, content_type: text/plain, body: "no: $${thanks}\n 010"}
    recovery: {credential: "${RSA_KEY}", hook: app/hook, app_id: "010", types: [push], api_url: "https://127.0.0.1:9/", every: 1h}
    dedup: {scope: account}
    allowed_addresses: [127.0.0.0/8]
    stale_events: deliver
    silence_alert_after: 2h
  - name: "no"
    provider: meta
    secret: ${MARKER}
    verification: {verify_token: "${MARKER}"}
    type_from: {pointer: /object}
    dedup: {key: [{header: x-id}, body]}
  - name: Batches
    provider: hmac
    secret: ${MARKER}
    verification: {header: x-signature, algorithm: sha512, encoding: base64, prefix: "v1="}
    split: {pointer: /items, id: /id, type: /kind}
destinations:
  - name: App
    url: https://127.0.0.1:9/hooks?token=${MARKER}
    secret: ${SIGNING}
    endpoints: [GitHub]
    event_types: [push]
    retry_schedule: [1s, 1m]
    timeout: 3s
    max_concurrency: 4
    signing: provider
    filter: {or: [{pointer: /a, equals: null}, {pointer: /b, equals: "010"}, {pointer: /c, equals: 10}, {pointer: /d, equals: "true"}]}
    rate_limit: 2.5
    breaker: {failures: 3, after: 1m}
    ordering: {key: /id, version: /version}
    headers: {x-api-key: "${MARKER}"}
    auth: {type: oauth2, token_url: "https://127.0.0.1:9/token", client_id: app, client_secret: "${MARKER}", scope: a, audience: b, credentials_in_body: true}
    tls: {ca: "${CERTIFICATE}", client_cert: "${CERTIFICATE}", client_key: "${KEY}"}
    transform: {file: reshape.js, env: {TOKEN: "${MARKER}"}}
    delay: 1s
    debounce: {key: /id, wait: 1s, max_wait: 1m}
    give_up_on: [400, 410-422]
    backlog_alert_after: null
    paused: true
  - {name: Bearer, url: "http://127.0.0.1:9/", auth: {type: bearer, token: "${MARKER}"}, breaker: null, ordering: {}, endpoints: []}
  - {name: Laptop, kind: pull, transform: {script: "function transform(event) { return {}; }"}}
  - {name: Queue, kind: sqs, url: "http://127.0.0.1:9/1/queue", settings: {region: eu-west-1}, auth: &aws {type: aws, access_key_id: AKIA, secret_access_key: "${MARKER}"}}
  - {name: Bucket, kind: s3, url: "http://127.0.0.1:9/bucket", settings: {prefix: "{date}/"}, auth: *aws}
  - {name: Topic, kind: pubsub, url: "http://127.0.0.1:9/v1/projects/shop/topics/events", auth: {type: google, service_account_json: "${SERVICE_ACCOUNT}"}}
  - {name: Exchange, kind: amqp, url: "amqp://app:${MARKER}@127.0.0.1:9", settings: {exchange: events, routing_key: "{provider}"}}
  - {name: Stream, kind: redis, url: "redis://127.0.0.1:9", settings: {stream: events, max_length: 1000}, auth: {type: basic, username: app, password: "${MARKER}"}}
alert_channels:
  - {name: Mail, kind: email, email: ops@example.com, alert_kinds: [delivery_failed]}
  - {name: Slack, kind: slack, url: "http://127.0.0.1:9/${MARKER}"}
  - {name: Pager, kind: webhook, url: "http://127.0.0.1:9/${MARKER}"}
