// Package ort runs models on ONNX Runtime through hugot. It is the only package that needs
// cgo, and only with the build tag ORT. Without that tag, [Open] returns [ErrNotBuilt].
package ort

import (
	"errors"

	"github.com/gomlx/compute"

	"example.com/culprit/retrieval/model"
)

// A Device is the hardware that runs graphs.
type Device string

// The devices. Auto is CUDA where that works, and otherwise the CPU.
const (
	Auto Device = "auto"
	CPU  Device = "cpu"
	CUDA Device = "cuda"
)

// ErrNotBuilt is returned by Open in a build without the ORT tag.
var ErrNotBuilt = errors.New("this build has no ONNX Runtime (`make` builds one that has)")

// A Runtime is ONNX Runtime on one device.
type Runtime struct {
	model.Runtime
	// Device is CPU or CUDA.
	Device Device
	// NoCUDA is the reason that Auto selected the CPU although the runtime supports CUDA.
	NoCUDA string
	// Models is the directory of the models that were installed with the runtime.
	Models string
	// Training opens gomlx's backend on the same library and device.
	Training func() (compute.Backend, error)
}
