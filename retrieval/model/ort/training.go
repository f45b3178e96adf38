//go:build cgo && ORT

package ort

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/gomlx/compute"
	onnx "github.com/gomlx/compute-onnx"
)

func (b backend) openTrainingBackend() (compute.Backend, error) {
	onnx.EnableAutoInstall(false)
	// The configuration could name the library too, but not one with a comma in its path.
	if err := errors.Join(disableTelemetry(), os.Setenv("ONNXRUNTIME_SHARED_LIBRARY_PATH", b.library)); err != nil {
		return nil, err
	}
	if b.cuda {
		return onnx.New("cuda,mem_pattern=false")
	}
	// As in inference, each core takes whole batches, and no plan is kept for each length.
	const config = "cpu,intra_op_num_threads=1,inter_op_num_threads=1,mem_pattern=false,session_clones=%d"
	return onnx.New(fmt.Sprintf(config, runtime.GOMAXPROCS(0)))
}
