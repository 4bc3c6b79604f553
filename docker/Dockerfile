# From the project's root: docker build --file docker/Dockerfile --tag farframe .
ARG BASE_IMAGE=debian:12-slim
# The stage "source", or an image made from it that also holds a warm compiler cache.
ARG SOURCE_IMAGE=source

# Apart, so that a change to the tests' packages does not install the compiler again.
FROM ${BASE_IMAGE} AS needs
COPY scripts/setup scripts/packages.txt /needs/
RUN sed --in-place --regexp-extended '/^(build|package) /!d' /needs/packages.txt

FROM ${BASE_IMAGE} AS source
COPY --from=needs /needs /src/scripts
RUN /src/scripts/setup build package
COPY . /src

FROM ${SOURCE_IMAGE} AS build
RUN cd /src \
 && cmake --preset release -DBUILD_TESTING=OFF \
 && scripts/package \
 && mkdir /out \
 && cp build/release/farframe_*.deb /out/farframe.deb \
 && cp build/release/farframe-cad_*.deb /out/farframe-cad.deb \
 && dpkg-deb --show --showformat '${Depends}, ${Recommends}' /out/farframe.deb | sed 's/farframe-cad, //' >/out/depends \
 && dpkg-deb --show --showformat '${Depends}' /out/farframe-cad.deb \
    | sed --regexp-extended 's/farframe \([^)]*\), |, farframe \([^)]*\)//' >/out/cad-depends \
 && rm --recursive build

FROM ${BASE_IMAGE}
# What the packages need seldom changes, so it has a layer of its own.
COPY --from=build /out/depends /out/cad-depends /opt/farframe/
# "no" leaves out Mesa and LLVM, and so every back end but cpu. Debian's Open CASCADE needs Mesa, so the CAD module
# goes too.
ARG WITH_GL=yes
RUN if [ "$WITH_GL" = no ]; then sed --in-place --regexp-extended 's/lib(egl|gl1|osmesa)[^,]*, //g' /opt/farframe/depends; fi \
 && if [ "$WITH_GL" != no ]; then printf ', %s' "$(cat /opt/farframe/cad-depends)" >>/opt/farframe/depends; fi \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get satisfy --yes --no-install-recommends "$(cat /opt/farframe/depends)" \
 && rm --recursive --force /var/lib/apt/lists/* \
 && groupadd --gid 10001 farframe \
 && useradd --uid 10001 --gid farframe --home-dir /tmp --no-create-home --shell /usr/sbin/nologin farframe \
 && install --directory --owner farframe --group farframe --mode 700 /data \
 && find / -xdev -type f -perm /6000 -exec chmod ug-s {} +
ENV FARFRAME_HOST=0.0.0.0 FARFRAME_DATA_DIR=/data NVIDIA_DRIVER_CAPABILITIES=graphics
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s --retries=6 CMD ["healthcheck"]
ENTRYPOINT ["farframe"]
CMD ["serve"]
COPY --from=build /out/farframe.deb /out/farframe-cad.deb /src/docker/ /opt/farframe/
# Without the vendor file, EGL would pass over an NVIDIA driver that the container is given.
RUN dpkg --install /opt/farframe/farframe.deb \
 && if [ "$WITH_GL" != no ]; then dpkg --install /opt/farframe/farframe-cad.deb; fi \
 && install -D --mode 644 /opt/farframe/nvidia-egl.json /usr/share/glvnd/egl_vendor.d/10_nvidia.json \
 && install /opt/farframe/healthcheck /usr/local/bin/ \
 && rm --recursive /opt/farframe
USER 10001:10001
