# Puts HAProxy in front, for HTTPS and secure WebSockets. Paths are relative to the project's root.
services:
  farframe:
    # So that it stops first, and its last answers still get out.
    depends_on: [haproxy]
    environment:
      - FARFRAME_PUBLIC_URL=${FARFRAME_PUBLIC_URL:?set it to a URL such as https://render.example.com}

  haproxy:
    extends: {file: docker/services.yml, service: haproxy}
    ports: ["${FARFRAME_PUBLISH_TLS:-443}:8443"]
    # It reads the key as root, whoever owns the file, and then becomes the user haproxy with no capabilities.
    user: root
    cap_add: [DAC_OVERRIDE, SETGID, SETUID]
    volumes:
      - ./docker/haproxy/tls.cfg:/etc/haproxy/haproxy.cfg:ro
      - type: bind
        source: ${FARFRAME_TLS_CERTIFICATE:?set it to the full path of a PEM file with the certificate and its chain}
        target: /tls/site.crt
        read_only: true
      - type: bind
        source: ${FARFRAME_TLS_KEY:?set it to the full path of a PEM file with the private key}
        target: /tls/site.crt.key
        read_only: true
