# The packages on a plain system, without what they only recommend.
ARG BASE_IMAGE
ARG BUILD_STAGE
FROM ${BUILD_STAGE} AS build
RUN dpkg-deb --show --showformat '${Depends}, ' /out/farframe.deb | cat - /out/cad-depends >/out/required

FROM ${BASE_IMAGE}
COPY --from=build /out/required /tmp/
# Debian's slim image would leave out manuals.
RUN rm --force /etc/dpkg/dpkg.cfg.d/docker \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get satisfy --yes --no-install-recommends "$(cat /tmp/required)" \
    man-db shared-mime-info libglib2.0-bin systemd \
 && rm --recursive --force /var/lib/apt/lists/*
COPY --from=build /out/farframe.deb /out/farframe-cad.deb /tmp/
RUN apt-get install --yes --no-install-recommends /tmp/farframe.deb /tmp/farframe-cad.deb
