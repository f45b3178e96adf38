package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/culprit/internal/ltr"
	"example.com/culprit/retrieval/internal/metrics"
	"example.com/culprit/retrieval/internal/rank"
)

// compareLosses fits a ranker by each loss to most of the examples, and prints
// its MRR@10 on the rest. It writes both parts to dir, for bench/search.py to
// give LightGBM the same task.
func compareLosses(examples []rank.Example, dir string) error {
	trainingSet, heldOut := rank.SplitFold(examples, 0)
	validationGroups := rank.BuildRankerGroups(heldOut, ltr.LambdaMART)
	network := rank.FitNetwork(rank.BuildRankerGroups(trainingSet, ltr.Softmax), rank.DefaultTrainParams, nil)
	scores := map[string]float64{"network": computeMRR(network.Score, validationGroups)}
	losses := map[string]ltr.Loss{"pointwise": ltr.Logistic, "RankNet": ltr.RankNet, "LambdaMART": ltr.LambdaMART}
	for name, loss := range losses {
		trees, err := rank.FitRanker(trainingSet, loss)
		if err != nil {
			return err
		}
		scores[name] = computeMRR(trees.Model.Score, validationGroups)
		if loss == ltr.LambdaMART {
			scores["LambdaMART and network"] = computeMRR(func(row []float32) float64 {
				return trees.Model.Score(row) + network.Score(row)
			}, validationGroups)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(scores)) {
		fmt.Printf("%-22s MRR@10 %.4f\n", name, scores[name])
	}
	task, err := json.Marshal(map[string]any{"params": rank.GetRankerParams(ltr.LambdaMART), "scores": scores})
	return errors.Join(err,
		os.WriteFile(filepath.Join(dir, "task.json"), task, 0o666),
		writeGroups(filepath.Join(dir, "fit.f32"), rank.BuildRankerGroups(trainingSet, ltr.LambdaMART)),
		writeGroups(filepath.Join(dir, "check.f32"), validationGroups),
	)
}

func computeMRR(score func([]float32) float64, groups []ltr.Group) float64 {
	var sum, weights float64
	for _, g := range groups {
		var relevantScores, irrelevantScores []float64
		for i, row := range g.Rows {
			if g.Labels[i] > 0 {
				relevantScores = append(relevantScores, score(row))
			} else {
				irrelevantScores = append(irrelevantScores, score(row))
			}
		}
		best := slices.Max(relevantScores)
		outranking := slices.DeleteFunc(irrelevantScores, func(s float64) bool { return s < best })
		sum += metrics.ComputeReciprocalRank(len(outranking)+1, g.Weight)
		weights += g.Weight
	}
	return sum / weights
}

// writeGroups writes float32 rows of group number, weight, label and features.
func writeGroups(path string, groups []ltr.Group) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	for number, g := range groups {
		for i, row := range g.Rows {
			prefix := []float32{float32(number), float32(g.Weight), g.Labels[i]}
			_ = binary.Write(w, binary.LittleEndian, append(prefix, row...))
		}
	}
	return errors.Join(w.Flush(), file.Close())
}
