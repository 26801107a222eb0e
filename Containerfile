# podman build -t poolbook .
# podman run --read-only --tmpfs /tmp -v poolbook:/var/lib/poolbook ... poolbook      See docs/install.md.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY . .
RUN ops/package

FROM ${BASE}
# A fixed number, so that Kubernetes can tell that it is not root, and a volume keeps its owner from image to image.
RUN groupadd --gid 10001 poolbook && useradd --uid 10001 --gid 10001 --home-dir /var/lib/poolbook poolbook
RUN --mount=type=bind,from=build,source=/src/build/release,target=/release \
    apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /release/poolbook_*.deb && \
    rm -rf /var/lib/apt/lists/*

USER 10001:10001
# It writes only here and to /tmp, so the root can be read-only.
VOLUME /var/lib/poolbook
EXPOSE 8080
ENTRYPOINT ["poolbook"]
CMD ["--help"]
