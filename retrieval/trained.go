package retrieval

import "example.com/culprit/retrieval/internal/modeldir"

// TrainedModels is an opaque set of the models that package train installs.
// Nil is the empty set.
type TrainedModels = *modeldir.Handle

// TrainedModelsDirectory is the default directory of trained models within a local index.
const TrainedModelsDirectory = "trained"

// LoadTrainedModels reads the models in directory. The set is empty if none were installed.
func LoadTrainedModels(directory string) (TrainedModels, error) {
	models, err := modeldir.Load(directory)
	return modeldir.Wrap(models), err
}
