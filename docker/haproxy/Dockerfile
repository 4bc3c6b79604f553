# Mount a configuration at /etc/haproxy/haproxy.cfg.
ARG BASE_IMAGE=debian:12-slim
FROM ${BASE_IMAGE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends haproxy \
 && rm --recursive --force /var/lib/apt/lists/*
USER haproxy
# It then finishes the requests under way.
STOPSIGNAL SIGUSR1
ENTRYPOINT ["haproxy"]
CMD ["-db", "-f", "/etc/haproxy/haproxy.cfg"]
