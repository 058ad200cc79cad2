# Copy example.env to .env, and fill it in. See docs/hosting.md.
name: gillie-hosted

x-gillie: &gillie
  build: { context: ../.., dockerfile: deploy/hosted/Dockerfile }
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-hosted: &hosted
  GILLIE_HOSTED_DATABASE: &database postgresql://gillie:${DATABASE_PASSWORD:?set it in .env}@postgres/gillie
  GILLIE_HOSTED_KEY: ${MASTER_KEY:?set it in .env}
  GILLIE_HOSTED_RELAY: https://${RELAY_DOMAIN:?set it in .env}
  GILLIE_HOSTED_SANDBOXES: http://sandboxes:8752
  GILLIE_HOSTED_SANDBOX_TOKEN: ${SANDBOX_TOKEN:?set it in .env}

# The sandboxes are on no network that the database or Temporal is on.
networks:
  engines: { internal: true }
  outer:

services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: gillie
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, gillie]
      interval: 5s
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [engines]
    restart: unless-stopped

  temporal:
    image: temporalio/temporal
    command: [server, start-dev, --headless, --ip, 0.0.0.0, --db-filename, /home/temporal/temporal.db]
    volumes: ["temporal:/home/temporal"]
    networks: [engines]
    restart: unless-stopped

  relay:
    <<: *gillie
    command: [gillie, relay, serve, --host, 0.0.0.0, --proxy, "10.0.0.0/8,172.16.0.0/12,192.168.0.0/16"]
    environment:
      GILLIE_RELAY_DATABASE: *database
      GILLIE_RELAY_TOKEN: ${RELAY_TOKEN:?set it in .env}
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8750/health"]
      interval: 5s
    deploy: { replicas: 2 }
    depends_on: { postgres: { condition: service_healthy } }
    networks: [engines, outer]

  worker:
    <<: *gillie
    command: [gillie, worker, --temporal, "temporal:7233", --metrics, "0.0.0.0:9464"]
    environment:
      <<: *hosted
      GILLIE_RELAY_TOKEN: ${RELAY_TOKEN}
      GILLIE_MODEL: ${MODEL:?set it in .env}
      GILLIE_API_KEY: ${API_KEY}
      GILLIE_MODELS_PRICES: ${PRICES}
    deploy: { replicas: 2 }
    depends_on: { relay: { condition: service_healthy }, temporal: { condition: service_started } }
    networks: [engines, outer]

  gateway:
    <<: *gillie
    command: [gillie, host, serve, --host, 0.0.0.0]
    environment:
      <<: *hosted
      GILLIE_HOSTED_ADDRESS: https://${DOMAIN:?set it in .env}
      GILLIE_HOSTED_ISSUER: ${ISSUER}
      GILLIE_HOSTED_CLIENT_ID: ${CLIENT_ID}
      GILLIE_HOSTED_CLIENT_SECRET: ${CLIENT_SECRET}
    depends_on: { relay: { condition: service_healthy } }
    networks: [engines, outer]

  sandboxes:
    <<: *gillie
    command: [gillie, host, sandboxes, --data, /data, --host, 0.0.0.0]
    environment:
      GILLIE_HOSTED_SANDBOX_TOKEN: ${SANDBOX_TOKEN}
    security_opt:
      - no-new-privileges:true
      # bubblewrap makes user namespaces, and mounts in them.
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    volumes: ["workspaces:/data"]
    networks: [outer]

  caddy:
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN}
      RELAY_DOMAIN: ${RELAY_DOMAIN}
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "caddy:/data"]
    networks:
      # Workers and sandboxes call the relay by the name that the owners' devices use.
      outer: { aliases: ["${RELAY_DOMAIN}"] }
    restart: unless-stopped

volumes:
  postgres:
  temporal:
  workspaces:
  caddy:
