//go:build cgo && ORT

package ort

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// builtWith is the runtime's directory in the cache. The Makefile sets it, so that a
// binary runs without being installed.
var builtWith string

const cudaLibrary = "libonnxruntime_providers_cuda.so"

// Open finds ONNX Runtime and selects the device. On the CPU, the library is loaded with the first graph.
func Open(device Device) (*Runtime, error) {
	dir, err := findLibraryDirectory()
	if err != nil {
		return nil, err
	}
	library := filepath.Join(dir, getLibraryName())
	cpu := backend{library: library}
	r := &Runtime{Runtime: cpu, Training: cpu.openTrainingBackend, Device: CPU, Models: filepath.Join(dir, "models")}
	if device == CPU {
		return r, nil
	}
	if _, err := os.Stat(filepath.Join(dir, cudaLibrary)); err != nil {
		if device == CUDA {
			return nil, fmt.Errorf("the ONNX Runtime in %s has no CUDA support (`make CUDA=1` builds one that has)", dir)
		}
		return r, nil
	}
	gpu := backend{library: library, cuda: true}
	switch err := gpu.probe(); {
	case err == nil:
		r.Runtime = gpu
		r.Training = gpu.openTrainingBackend
		r.Device = CUDA
	case device == CUDA:
		return nil, fmt.Errorf("CUDA does not work here: %s", extractCause(err))
	default:
		r.NoCUDA = extractCause(err)
	}
	return r, nil
}

// extractCause removes the C++ source locations from an ONNX Runtime error message.
func extractCause(err error) string {
	message, _, _ := strings.Cut(err.Error(), " ; GPU=")
	for _, start := range []string{"with error: ", "CUDA failure "} {
		if _, rest, ok := strings.Cut(message, start); ok {
			message = rest
		}
	}
	return strings.TrimSpace(message)
}

func getLibraryName() string {
	if runtime.GOOS == "darwin" {
		return "libonnxruntime.dylib"
	}
	return "libonnxruntime.so"
}

// findLibraryDirectory never looks under HOME, which the Actions runner replaces.
func findLibraryDirectory() (string, error) {
	var dirs []string
	if executable, err := os.Executable(); err == nil {
		if executable, err = filepath.EvalSymlinks(executable); err == nil {
			dirs = append(dirs, filepath.Join(executable, "..", "..", "lib", "culprit"))
		}
	}
	if builtWith != "" {
		dirs = append(dirs, builtWith)
	}
	if dir := os.Getenv("CULPRIT_RUNTIME"); dir != "" {
		dirs = []string{dir}
	}
	for _, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, getLibraryName())); err == nil {
			return filepath.Abs(dir)
		}
	}
	return "", errors.New(getLibraryName() + " is not in " + strings.Join(dirs, " or "))
}
