ARG BASE_IMAGE=debian:12-slim
FROM ${BASE_IMAGE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends nats-server \
 && rm --recursive --force /var/lib/apt/lists/* \
 && install --directory --owner nats --group nats --mode 700 /data
USER nats
VOLUME /data
EXPOSE 4222
# A server greets each client with INFO.
HEALTHCHECK --interval=5s --timeout=5s \
  CMD ["bash", "-c", "read -r word _ </dev/tcp/127.0.0.1/4222 && [ $word = INFO ]"]
ENTRYPOINT ["nats-server"]
CMD ["--jetstream", "--store_dir", "/data"]
