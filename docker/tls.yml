# Puts HAProxy in front, for HTTPS and secure WebSockets. Paths are relative to the project's root.
services:
  farframe:
    environment:
      - FARFRAME_PUBLIC_URL=${FARFRAME_PUBLIC_URL:?set it to the address that users will open, as in https://render.example.com}

  haproxy:
    extends: {file: docker/services.yml, service: haproxy}
    depends_on: [farframe]
    ports: ["${FARFRAME_PUBLISH_TLS:-443}:8443"]
    # It reads the key as root, whoever owns the file, and then becomes the user haproxy with no capabilities.
    user: root
    cap_add: [DAC_OVERRIDE, SETGID, SETUID]
    volumes:
      - ./docker/haproxy/tls.cfg:/etc/haproxy/haproxy.cfg:ro
      - type: bind
        source: ${FARFRAME_TLS_CERTIFICATE:?set it to the path of a PEM file with the certificate and its chain}
        target: /tls/site.crt
        read_only: true
      - type: bind
        source: ${FARFRAME_TLS_KEY:?set it to the path of a PEM file with the private key}
        target: /tls/site.crt.key
        read_only: true
