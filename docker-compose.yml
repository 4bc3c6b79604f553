# One server, with its data in a volume. See docs/deployment.md for the settings and the override files.
services:
  farframe:
    extends: {file: docker/services.yml, service: farframe}
    ports: ["${FARFRAME_PUBLISH:-127.0.0.1:8080}:8080"]
    volumes: ["data:/data"]

volumes:
  data:
