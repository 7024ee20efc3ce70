# Untried: only its syntax was checked. From this folder: LOOKSEE_TOKEN=… docker compose up --build
# The workers run the code of every project that is sent to the server.
x-looksee: &looksee
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  restart: unless-stopped
  depends_on: [redis]

services:
  redis:
    image: redis:7
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    restart: unless-stopped

  server:
    <<: *looksee
    command: [server, --redis, "redis://redis:6379", --host, 0.0.0.0, --url, "http://server:4780", --data, /data]
    environment:
      LOOKSEE_TOKEN: ${LOOKSEE_TOKEN:?Set LOOKSEE_TOKEN to a long random text}
    # Plain HTTP, so it is published on loopback alone, for a TLS proxy.
    ports: ["127.0.0.1:4780:4780"]
    volumes: [data:/data]

  worker:
    <<: *looksee
    command: [worker, --redis, "redis://redis:6379"]
    shm_size: 1gb
    deploy: { replicas: 2 }

volumes:
  data:
