# The action's image: culprit, ONNX Runtime and both models. It downloads nothing when it runs.
# scripts/image.sh also builds it for CUDA.
ARG GO_IMAGE=docker.io/library/golang:1.27-bookworm
ARG RUST_IMAGE=docker.io/library/rust:1.95-bookworm
ARG BASE_IMAGE=docker.io/library/debian:bookworm-slim

FROM ${GO_IMAGE} AS go

FROM ${RUST_IMAGE} AS build
COPY --from=go /usr/local/go /usr/local/go
ENV PATH=/usr/local/go/bin:${PATH} GOFLAGS=-trimpath
WORKDIR /src
# The native libraries take minutes and seldom change, so they have their own layer.
ARG CUDA=0
COPY Makefile go.mod go.sum ./
COPY scripts/native.sh scripts/
COPY third_party third_party
RUN make native
COPY . .
ARG VERSION
RUN make install DESTDIR=/out

FROM ${BASE_IMAGE}
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# The models sit beside the binary, because the runner mounts its own folder over HOME.
COPY --from=build /out/ /
# No USER, since the runner's files belong to another. No shell, since dash drops
# variables such as INPUT_LOG-FILE.
ENTRYPOINT ["/usr/local/bin/culprit"]
CMD ["github"]
