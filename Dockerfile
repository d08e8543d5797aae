# docker build -t sujip .
# docker build -t sujip:chromium --target chromium .    for sources with `browser`

FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X sujip/internal/cli.version=$VERSION" -o /out/sujip ./cmd/sujip \
    && mkdir /out/data

FROM debian:bookworm-slim AS chromium
# tini reaps the helper processes that Chromium leaves behind.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium fonts-noto-cjk tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 65532 --user-group --create-home sujip
COPY --from=build /out/sujip /usr/local/bin/sujip
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
WORKDIR /data
ENV HOME=/data
EXPOSE 8080
ENTRYPOINT ["/usr/bin/tini", "--", "/usr/local/bin/sujip"]
CMD ["--help"]

FROM gcr.io/distroless/static-debian12:nonroot AS plain
COPY --from=build /out/sujip /usr/local/bin/sujip
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
WORKDIR /data
ENV HOME=/data
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/sujip"]
CMD ["--help"]
