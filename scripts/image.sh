#!/bin/sh
# Builds an image. ENGINE_BUILD replaces `docker build`, and further flags go to it:
#
#   image.sh cpu|cuda [FLAG...]
set -eu

# ONNX Runtime links the runtime, cuBLAS and cuRAND of CUDA 13. It loads cuDNN 9
# only for some operators, such as the sums in training.
cuda_base=${CUDA_BASE:-docker.io/nvidia/cuda:13.0.2-cudnn-runtime-ubuntu24.04}

flavour=$1
shift
if [ "$flavour" = cuda ]; then
	set -- --build-arg CUDA=1 --build-arg BASE_IMAGE="$cuda_base" "$@"
fi
# shellcheck disable=SC2086 # it is a command with its flags
exec ${ENGINE_BUILD:-docker build} "$@" "$(dirname "$0")/.."
