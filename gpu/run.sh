#!/usr/bin/env bash
# Starts culprit's image as the runner starts a container action, but with the GPU.
# It needs bash: dash drops variables such as INPUT_LOG-FILE.
set -euo pipefail

# A release fills these in. An image that has no name is built.
cpu_image=
cuda_image=

if nvidia-smi --list-gpus >/dev/null 2>&1; then
	flavour=cuda image=${CULPRIT_CUDA_IMAGE:-$cuda_image}
else
	flavour=cpu image=${CULPRIT_CPU_IMAGE:-$cpu_image}
fi

scratch=$(mktemp -d "$RUNNER_TEMP/culprit.XXXXXX")
if [[ -z $image ]]; then
	echo "::group::Building the $flavour image"
	"$(dirname "$0")/../scripts/image.sh" "$flavour" --iidfile "$scratch/image"
	echo "::endgroup::"
	image=$(<"$scratch/image")
fi

# Files that root wrote would stop the next checkout on a runner that is kept.
flags=(--rm --network host --user "$(id -u):$(id -g)" --workdir "$GITHUB_WORKSPACE" --env "HOME=$scratch")
if [[ $flavour == cuda ]]; then
	if docker run --rm --gpus all -- "$image" --help >/dev/null; then
		flags+=(--gpus all)
	else
		echo "::warning::Docker cannot pass on this runner's GPU, so culprit runs on the CPU. It needs the NVIDIA Container Toolkit and a driver for CUDA 13."
	fi
fi
for path in "$GITHUB_WORKSPACE" "$RUNNER_TEMP" "$GITHUB_EVENT_PATH" "$GITHUB_OUTPUT" "$GITHUB_STEP_SUMMARY"; do
	flags+=(--volume "$path:$path")
done
# Only names are passed, so no secret shows in the list of processes.
while IFS='=' read -r -d '' name _; do
	case $name in
	INPUT_* | GITHUB_* | RUNNER_* | GH_* | CULPRIT_* | HF_* | JIRA_* | QDRANT_* | SSL_CERT_* | *_PROXY | *_proxy)
		flags+=(--env "$name")
		;;
	esac
done < <(env -0)

# xargs splits at spaces outside quotes, and expands nothing.
printf '%s' "${INPUT_ARGS:-}" | xargs --no-run-if-empty printf '%s\0' >"$scratch/args"
mapfile -d '' args <"$scratch/args"

exec docker run "${flags[@]}" -- "$image" "${args[@]}"
