# What each kind of container is. The files that start them extend these, and add ports and volumes.
x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "5"}

x-base: &base
  BASE_IMAGE: ${FARFRAME_BASE_IMAGE:-debian:12-slim}

services:
  farframe:
    <<: *confined
    image: ${FARFRAME_IMAGE:-farframe}
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        <<: *base
        WITH_GL: ${FARFRAME_WITH_GL:-yes}
    # For the files of commands that are run in the container. The server writes nothing there.
    tmpfs: ["/tmp:size=128m,mode=1777"]
    # 0 is no limit.
    cpus: ${FARFRAME_CONTAINER_CPUS:-0}
    mem_limit: ${FARFRAME_CONTAINER_MEMORY:-0}
    # Longer than the server's own --stop-timeout.
    stop_grace_period: ${FARFRAME_STOP_GRACE:-130s}
    # Each is passed on if it is set in the shell or in .env.
    environment:
      - FARFRAME_ALLOW_ORIGIN
      - FARFRAME_BACKEND
      - FARFRAME_CACHE_SIZE
      - FARFRAME_IDLE_TIMEOUT
      - FARFRAME_LOG_LEVEL
      - FARFRAME_MAX_BODY
      - FARFRAME_MAX_CONNECTIONS
      - FARFRAME_MAX_MEMORY
      - FARFRAME_MAX_MESSAGE
      - FARFRAME_MAX_MESSAGE_RATE
      - FARFRAME_MAX_STORED
      - FARFRAME_MAX_STREAMS
      - FARFRAME_MAX_UNSENT
      - FARFRAME_MAX_UPLOADING
      - FARFRAME_MAX_WAITING
      - FARFRAME_NO_AUTH
      - FARFRAME_NO_SANDBOX
      - FARFRAME_PUBLIC_URL
      - FARFRAME_QUEUE
      - FARFRAME_READY_MEMORY
      - FARFRAME_SIGNING_KEY
      - FARFRAME_STOP_DELAY
      - FARFRAME_STOP_TIMEOUT
      - FARFRAME_STREAM_WORKERS
      - FARFRAME_TIMEOUT
      - FARFRAME_TOKEN
      - FARFRAME_VISIBILITY
      - FARFRAME_WORKERS

  haproxy:
    <<: *confined
    image: ${FARFRAME_HAPROXY_IMAGE:-farframe-haproxy}
    build:
      context: haproxy
      args: *base
    stop_grace_period: ${FARFRAME_STOP_GRACE:-130s}

  nats:
    <<: *confined
    image: ${FARFRAME_NATS_IMAGE:-farframe-nats}
    build:
      context: nats
      args: *base
