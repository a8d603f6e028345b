# `docker compose up` needs no edits here. Settings go in .env; docs/operating.md lists them.

x-container: &container
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

x-image: &image
  image: ${VERGER_IMAGE:-verger:local}
  pull_policy: never

x-after-init: &after-init
  init: { condition: service_completed_successfully }

x-service: &service
  <<: [*container, *image]
  # Only to start with: the entry point becomes the vault folder's owner, whoever that is.
  user: ${VERGER_USER:-1000:1000}
  # Another folder may have another owner, so `up` must also replace those that do not mount it.
  labels:
    verger.vaults: ${VERGER_VAULTS:-./vaults}
  tmpfs: [/tmp]
  stop_grace_period: 30s
  depends_on:
    <<: *after-init
    nats: { condition: service_started }

x-environment: &environment
  # Dates in notes are the owner's, so without TZ the host's own zone applies.
  TZ: ${TZ:-:/run/localtime}
  VERGER_LOG_LEVEL: ${VERGER_LOG_LEVEL:-}

x-health: &health
  interval: 20s
  timeout: 5s
  start_period: 60s

services:
  init:
    <<: *image
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args:
        PYTHON_IMAGE: ${VERGER_PYTHON_IMAGE:-python:3.11-slim-bookworm}
    user: "0:0"
    entrypoint: [tini, --, prepare]
    network_mode: none
    volumes:
      - ${VERGER_VAULTS:-./vaults}:/vaults
      - ${VERGER_AGENTS:-./agents}:/state/agents
      - owner:/run/verger
      - nats:/nats
      - gateway:/state/gateway
      - indexer:/state/indexer
      - triage:/state/triage
      - capture:/state/capture
      - registry:/state/registry

  nats:
    <<: *container
    image: ${VERGER_NATS_IMAGE:-nats:2.15-alpine}
    user: "65534:65534"
    security_opt: ["no-new-privileges:true"]
    entrypoint: [nats-server]
    command: [--config, /nats/nats.conf, --store_dir, /nats]
    depends_on: *after-init
    ports: ["${VERGER_NATS_BIND:-127.0.0.1}:${VERGER_NATS_PORT:-4222}:4222"]
    volumes: ["nats:/nats"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]

  gateway:
    <<: *service
    command: [verger, run, gateway]
    ports: ["${VERGER_BIND:-0.0.0.0}:${VERGER_PORT:-7777}:7777"]
    environment:
      <<: *environment
      VERGER_NATS_URL: nats://gateway@nats:4222
      VERGER_NATS_PASSWORD_FILE: /state/gateway/nats-password
      VERGER_TOKEN: ${VERGER_TOKEN:-}
      VERGER_NOTIFY: ${VERGER_NOTIFY:-}
      VERGER_PUBLIC_URL: ${VERGER_PUBLIC_URL:-http://127.0.0.1:${VERGER_PORT:-7777}}
    volumes:
      - owner:/run/verger:ro
      - /etc/localtime:/run/localtime:ro
      - gateway:/state/gateway
    healthcheck: { <<: *health, test: [CMD, healthy, gateway] }

  indexer:
    <<: *service
    command: [verger, run, indexer]
    environment:
      <<: *environment
      VERGER_NATS_URL: nats://indexer@nats:4222
      VERGER_NATS_PASSWORD_FILE: /state/indexer/nats-password
      VERGER_RESCAN_SECONDS: ${VERGER_RESCAN_SECONDS:-}
      VERGER_EMBEDDING_MODEL: ${VERGER_EMBEDDING_MODEL:-}
      VERGER_EMBEDDING_URL: ${VERGER_EMBEDDING_URL:-}
      VERGER_EMBEDDING_KEY: ${VERGER_EMBEDDING_KEY:-}
      HF_HOME: /state/indexer/models
      HF_ENDPOINT: ${HF_ENDPOINT:-https://huggingface.co}
    volumes:
      - owner:/run/verger:ro
      - /etc/localtime:/run/localtime:ro
      - indexer:/state/indexer
      - registry:/state/registry:ro
      - ${VERGER_VAULTS:-./vaults}:/vaults:ro
    healthcheck: { <<: *health, test: [CMD, healthy, indexer] }

  triage:
    <<: *service
    command: [verger, run, triage]
    environment:
      <<: *environment
      VERGER_NATS_URL: nats://triage@nats:4222
      VERGER_NATS_PASSWORD_FILE: /state/triage/nats-password
      # Where git and ssh look for their settings and keys.
      HOME: /state/triage
    volumes:
      - owner:/run/verger:ro
      - /etc/localtime:/run/localtime:ro
      - triage:/state/triage
      - registry:/state/registry
      - ${VERGER_VAULTS:-./vaults}:/vaults
    healthcheck: { <<: *health, test: [CMD, healthy, triage] }

  capture:
    <<: *service
    command: [verger, run, capture]
    extra_hosts: ["host.docker.internal:host-gateway"]
    environment:
      <<: *environment
      VERGER_NATS_URL: nats://capture@nats:4222
      VERGER_NATS_PASSWORD_FILE: /state/capture/nats-password
      VERGER_MODEL: ${VERGER_MODEL:-}
      VERGER_MODEL_URL: ${VERGER_MODEL_URL:-}
      VERGER_MODEL_KEY: ${VERGER_MODEL_KEY:-}
      VERGER_MODEL_API: ${VERGER_MODEL_API:-}
      VERGER_MODEL_MODE: ${VERGER_MODEL_MODE:-}
      VERGER_MODEL_TIMEOUT: ${VERGER_MODEL_TIMEOUT:-}
    volumes:
      - owner:/run/verger:ro
      - /etc/localtime:/run/localtime:ro
      - capture:/state/capture
      - ${VERGER_AGENTS:-./agents}:/state/agents:ro
    healthcheck: { <<: *health, test: [CMD, healthy, capture] }

  # A local model for capture: `docker compose --profile ollama up`.
  ollama:
    <<: *container
    profiles: [ollama]
    image: ${VERGER_OLLAMA_IMAGE:-ollama/ollama}
    read_only: false
    environment:
      OLLAMA_CONTEXT_LENGTH: 16384  # By default it cuts a prompt at 4,096 tokens.
    volumes: ["ollama:/root/.ollama"]

volumes:
  owner:
  nats:
  gateway:
  indexer:
  triage:
  capture:
  registry:
  ollama:
