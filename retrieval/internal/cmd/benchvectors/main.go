//go:build unix

// Command benchvectors is culprit's side of bench/vectors.py. Vectors are exchanged as
// rows of little-endian float32.
package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"github.com/alecthomas/kong"

	"example.com/culprit/retrieval/internal/ivf"
	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/internal/trainrun"
	"example.com/culprit/retrieval/store"
)

func main() {
	command := kong.Parse(&struct {
		Embed  embedCommand  `cmd:"" help:"Train the n-gram embedder on some lines, and write the vectors of all."`
		Search searchCommand `cmd:"" help:"Index vectors, and answer each number of probes on standard input with a line of JSON."`
	}{})
	command.FatalIfErrorf(command.Run())
}

type embedCommand struct {
	Lines string `arg:""`
}

func (c *embedCommand) Run() error {
	const documentCount, linesPerDocument = 2000, 10
	text, err := os.ReadFile(c.Lines)
	if err != nil {
		return err
	}
	lines := strings.Split(string(text), "\n")
	var data ngram.Data
	for first := 0; first+linesPerDocument < len(lines); first += max(linesPerDocument, len(lines)/documentCount) {
		body := strings.Join(lines[first+1:first+linesPerDocument], "\n")
		data.Documents = append(data.Documents, ngram.Text{Title: lines[first], Body: body})
	}
	model, err := ngram.Train(context.Background(), data, ngram.Options{}, &trainrun.Run{Seed: 1})
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	for _, line := range lines {
		if err := binary.Write(out, binary.LittleEndian, model.EmbedDocument(ngram.Text{Body: line})[0]); err != nil {
			return err
		}
	}
	return out.Flush()
}

type searchCommand struct {
	Vectors    string `arg:""`
	Queries    string `arg:""`
	Dimensions int    `arg:""`
	Clusters   int    `arg:""`
	Bytes      int    `arg:""`
}

func (c *searchCommand) Run() error {
	lists, err := c.buildLists(context.Background())
	if err != nil {
		return err
	}
	queries, err := readFloats(c.Queries)
	if err != nil {
		return err
	}
	for q := (ivf.Query{Limit: store.RecallCandidates}); ; {
		if _, err := fmt.Scan(&q.Probes); err != nil {
			return nil //nolint:nilerr // the input has ended
		}
		found := make([][]int, len(queries)/c.Dimensions)
		start := getCPUTime()
		for i := range found {
			q.Vector = queries[i*c.Dimensions:][:c.Dimensions]
			found[i] = lists.Search(q)
		}
		result := map[string]any{"seconds": (getCPUTime() - start).Seconds(), "found": found}
		if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
			return err
		}
	}
}

func (c *searchCommand) buildLists(ctx context.Context) (*ivf.Lists, error) {
	all, err := readFloats(c.Vectors)
	if err != nil {
		return nil, err
	}
	vectors := ivf.Vectors{
		Len:        len(all) / c.Dimensions,
		Dimensions: c.Dimensions,
		Read:       func(i int, into []float32) { copy(into, all[i*c.Dimensions:]) },
	}
	clustering, err := ivf.Cluster(ctx, vectors, c.Clusters)
	if err != nil {
		return nil, err
	}
	codebook, codes, err := clustering.Encode(ctx, c.Bytes)
	if err != nil {
		return nil, err
	}
	return codebook.BuildLists(vectors.Len, func(i int) ([]byte, int64) { return codes[i*c.Bytes:][:c.Bytes], 0 }), nil
}

// getCPUTime returns the process's CPU time, which varies less than wall time on a busy machine.
func getCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// readFloats does not copy the file's bytes, which can be gigabytes.
func readFloats(path string) ([]float32, error) {
	data, err := os.ReadFile(path)
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4), err
}
