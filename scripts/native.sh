#!/bin/sh
# Puts a native library that culprit needs into a folder, unless that exists.
# The folder appears whole or not at all. The Makefile runs this from the top of
# the checkout:
#
#   native.sh onnxruntime DIR cpu|cuda
#   native.sh tokenizers DIR
set -eu

fail() {
	echo "make: $*" >&2
	exit 1
}

need() {
	for tool in "$@"; do
		command -v "$tool" >/dev/null || fail "$tool is needed and is not on PATH (see docs/install.md)"
	done
}

# ONNX Runtime's makers publish the library inside their Python wheels.
onnxruntime() {
	need curl unzip
	case "$(uname -s)-$(uname -m)-$1" in
	Linux-x86_64-cpu)
		wheel=a3/81/55845186c20cba59f614991f4065dea148e48eeb9749893768c85ce64327/onnxruntime-1.32.0-cp312-cp312-manylinux_2_28_x86_64.whl
		sum=99e1074c4b2197accd5073052a465361be17b89c093b8ffb6e6bd8f986c52df8
		;;
	Linux-aarch64-cpu)
		wheel=4a/8f/1e43fb994513c7c7a9c6965272ef89d963c1bd4080993a6267bf913701d1/onnxruntime-1.32.0-cp312-cp312-manylinux_2_28_aarch64.whl
		sum=e36c187006e7a7c8b8d6d57f1a209dd63f52430dca6c282b177718ad6b841054
		;;
	Darwin-arm64-cpu)
		wheel=6f/a4/480cd367bc135dd9951c89d461cc6af6be9302cd2ce91e231f6cb0e7ee1b/onnxruntime-1.32.0-cp312-cp312-macosx_14_0_arm64.whl
		sum=d52510bbbcc880c13b826f7d75cdf33ac5cf0bb864d960000fc29ce73f0cb83e
		;;
	Linux-x86_64-cuda)
		wheel=ce/8b/c48e90baf9b9389c4c709dae202938e03a01c7ffc792888bafcf60e9a6b6/onnxruntime_gpu-1.32.0-cp312-cp312-manylinux_2_28_x86_64.whl
		sum=09637f3e38a1addc308dec5ef825a36eeb786e9615f45ec76aa29909df5cdd36
		;;
	Linux-aarch64-cuda)
		wheel=23/ae/49cf240c83e71385e482b37bfdf592d3c5da5d4736d8d27b4b551f3ca9d9/onnxruntime_gpu-1.32.0-cp312-cp312-manylinux_2_34_aarch64.whl
		sum=44c135429a1a24a5b7fa417dc0164164c34aadc1c6c03273a5b918a1339530f2
		;;
	*) fail "ONNX Runtime has no $1 build for $(uname -sm); \`go build ./cmd/culprit\` works without it" ;;
	esac
	echo "downloading ${wheel##*/}" >&2
	curl --fail --silent --show-error --location --retry 3 --output "$work/wheel" "https://files.pythonhosted.org/packages/$wheel"
	got=$(sha256sum "$work/wheel" 2>/dev/null || shasum -a 256 "$work/wheel")
	[ "${got%% *}" = "$sum" ] || fail "${wheel##*/} has SHA-256 ${got%% *}, not $sum"

	unzip -q -j "$work/wheel" 'onnxruntime/capi/libonnxruntime*' onnxruntime/LICENSE onnxruntime/ThirdPartyNotices.txt -d "$out"
	mv "$out/LICENSE" "$out/onnxruntime-license.txt"
	mv "$out/ThirdPartyNotices.txt" "$out/onnxruntime-notices.txt"
	rm -f "$out"/*tensorrt*
	if [ "$(uname -s)" = Darwin ]; then
		mv "$out"/libonnxruntime.*.dylib "$out/libonnxruntime.dylib"
	else
		mv "$out"/libonnxruntime.so.* "$out/libonnxruntime.so"
	fi
}

tokenizers() {
	need cargo
	echo "building libtokenizers.a, which takes a few minutes once" >&2
	module=$(CGO_ENABLED=1 go list -f '{{.Dir}}' github.com/daulet/tokenizers)
	cp -R "$module/crates/tokenizers/src" "$work/"
	chmod -R u+w "$work/src"
	cp third_party/tokenizers/Cargo.toml third_party/tokenizers/Cargo.lock "$work/"
	cargo build --quiet --release --locked --manifest-path "$work/Cargo.toml" --target-dir "$work/target"
	cp "$work/target/release/libtokenizers_ffi.a" "$out/libtokenizers.a"
}

library=$1 dir=$2
shift 2
need go cc c++
[ ! -d "$dir" ] || exit 0

mkdir -p "$(dirname "$dir")"
work=$(mktemp -d "$dir.partial.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
out=$work/$(basename "$dir")
mkdir "$out"
"$library" "$@"
# Another make may have finished first; then this mv fails, and that is fine.
mv "$out" "$(dirname "$dir")/" 2>/dev/null || [ -d "$dir" ]
