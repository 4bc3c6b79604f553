# HAProxy in front of several replicas that share a volume, with NATS handing out batch items. See docs/cluster.md.
services:
  haproxy:
    extends: {file: docker/services.yml, service: haproxy}
    ports: ["${FARFRAME_PUBLISH:-127.0.0.1:8080}:8080"]
    volumes: ["./docker/cluster/haproxy.cfg:/etc/haproxy/haproxy.cfg:ro"]
    networks: [default, inner]
    # With no replica running, their name must not be looked up outside.
    dns: [127.0.0.1]

  farframe:
    extends: {file: docker/services.yml, service: farframe}
    deploy:
      replicas: ${FARFRAME_REPLICAS:-3}
    # A replica sizes itself to these. Without them, each would count on the whole machine.
    cpus: ${FARFRAME_CONTAINER_CPUS:-1}
    mem_limit: ${FARFRAME_CONTAINER_MEMORY:-2g}
    environment:
      - FARFRAME_QUEUE=${FARFRAME_QUEUE:-nats://nats}
    volumes: ["data:/data"]
    networks: [inner]
    # So that the replicas stop first, finish their requests and give back their items.
    depends_on: [haproxy, nats]

  nats:
    extends: {file: docker/services.yml, service: nats}
    networks: [inner]

networks:
  # It has no way out.
  inner: {internal: true}

volumes:
  data:
