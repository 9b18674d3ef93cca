# From the project's root: docker build --file deploy/Dockerfile --tag hookstead .

FROM node:22-bookworm-slim AS node

FROM rust:1.95-bookworm AS build
# The build makes the web console with npm.
COPY --from=node /usr/local /opt/node
ENV PATH=/opt/node/bin:$PATH
WORKDIR /source
COPY . .
# Link-time optimisation saves a tenth of the node's processor time. It about doubles the build, and needs over 3 GB of memory.
RUN CARGO_PROFILE_RELEASE_LTO=fat cargo build --release --locked --package hookstead

FROM debian:bookworm-slim
# PostgreSQL is for the embedded database, so Debian's own cluster is not made. Debian keeps no old versions to pin.
# hadolint ignore=DL3008
RUN apt-get update \
    && mkdir /etc/postgresql-common \
    && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.conf \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ca-certificates curl postgresql-15 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-log-init --home-dir /var/lib/hookstead --shell /usr/sbin/nologin hookstead \
    && install -d -o hookstead -g hookstead -m 700 /var/lib/hookstead
COPY --from=build /source/target/release/hookstead /usr/local/bin/

USER 10001:10001
ENV HOOKSTEAD_LISTEN=0.0.0.0:8080 HOOKSTEAD_DATA_DIR=/var/lib/hookstead
VOLUME /var/lib/hookstead
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=1m CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["hookstead"]
CMD ["serve"]
