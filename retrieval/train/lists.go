package train

import (
	"hash/crc32"
	"slices"

	"example.com/culprit/retrieval/internal/crossencoder"
	"example.com/culprit/retrieval/internal/msmarco"
)

// maxValidationQueries is enough to choose among a few checkpoints.
const maxValidationQueries = 1000

// readLists reads files of MS MARCO rows.
func readLists(paths []string) ([]crossencoder.List, error) {
	var lists []crossencoder.List
	for _, path := range paths {
		for row, err := range msmarco.Read(path) {
			if err != nil {
				return nil, err
			}
			grades, err := row.ParseGrades()
			if err != nil {
				return nil, err
			}
			lists = append(lists, crossencoder.List{Query: row.Query, Passages: row.Passages, Grades: grades})
		}
	}
	return lists, nil
}

// splitLists holds out all lists of a tenth of the graded queries.
func splitLists(lists []crossencoder.List) (training, validation []crossencoder.List) {
	hashQuery := func(list crossencoder.List) uint32 { return crc32.ChecksumIEEE([]byte(list.Query)) }
	var hashes []uint32
	for _, list := range lists {
		if list.IsGraded() {
			hashes = append(hashes, hashQuery(list))
		}
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	heldOut := hashes[:min(len(hashes)/10, maxValidationQueries)]
	for _, list := range lists {
		if _, found := slices.BinarySearch(heldOut, hashQuery(list)); found {
			validation = append(validation, list)
		} else {
			training = append(training, list)
		}
	}
	return training, validation
}
