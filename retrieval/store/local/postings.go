package local

import (
	"encoding/binary"
	"math/bits"
)

// A posting packs a term, a row that contains it and its weight in that row, from the high bits down.
type posting uint64

func newPosting(term uint32, rowIndex int, weight byte) posting {
	return posting(term)<<32 | posting(rowIndex)<<8 | posting(weight)
}

func (p posting) term() uint32 { return uint32(p >> 32) }
func (p posting) row() int     { return int(uint16(p >> 8)) }
func (p posting) weight() byte { return byte(p) }

// An invertedIndex maps terms to rows. Terms are hashes, so their high bits distribute
// them evenly over a power of two of buckets.
//
// A bucket has a header and a postingList for each term. The header is a varint of twice
// the delta from the previous term, plus 1 if the list is a single posting with the
// default weight, as most are. Otherwise two varints follow, with the numbers of
// default-weighted and weighted postings.
type invertedIndex struct {
	buckets       column
	rowsWithTerms bitset
	// defaultWeights has each row's most common weight, which is that of a term that occurs once.
	defaultWeights []byte
}

// A postingList has two bytes for each row: the delta from the previous row, which
// compresses better than the row. After a merge a delta can wrap around. A weight other
// than the default follows as a third byte.
type postingList struct{ defaultWeighted, weighted []byte }

func (l postingList) len() int { return len(l.defaultWeighted)/2 + len(l.weighted)/3 }

// forEach calls visit for each posting.
func (l postingList) forEach(defaultWeights []byte, visit func(rowIndex uint16, weight byte)) {
	var rowIndex uint16
	for p := l.defaultWeighted; len(p) >= 2; p = p[2:] {
		rowIndex += littleEndian.Uint16(p)
		visit(rowIndex, defaultWeights[rowIndex])
	}
	rowIndex = 0
	for p := l.weighted; len(p) >= 3; p = p[3:] {
		rowIndex += littleEndian.Uint16(p)
		visit(rowIndex, p[2])
	}
}

func getBucketIndex(term uint32, buckets int) int {
	return int(uint64(term) * uint64(buckets) >> 32)
}

func getFirstTerm(bucket, buckets int) uint32 {
	return uint32(uint64(bucket) << 32 / uint64(buckets))
}

func decodeNextTerm(bucket []byte) (step uint32, list postingList, rest []byte) {
	header, n := binary.Uvarint(bucket)
	bucket = bucket[n:]
	if header%2 == 1 {
		return uint32(header / 2), postingList{defaultWeighted: bucket[:2]}, bucket[2:]
	}
	plain, n := binary.Uvarint(bucket)
	weighted, m := binary.Uvarint(bucket[n:])
	bucket = bucket[n+m:]
	end := 2*plain + 3*weighted
	return uint32(header / 2), postingList{bucket[:2*plain], bucket[2*plain : end]}, bucket[end:]
}

func (l invertedIndex) findTerm(target uint32) postingList {
	index := getBucketIndex(target, l.buckets.len())
	term := getFirstTerm(index, l.buckets.len())
	for bucket := l.buckets.at(index); len(bucket) > 0 && term <= target; {
		step, list, rest := decodeNextTerm(bucket)
		term += step
		if term == target {
			return list
		}
		bucket = rest
	}
	return postingList{}
}

func (l invertedIndex) all(yield func(uint32, postingList) bool) {
	for index := range l.buckets.len() {
		term := getFirstTerm(index, l.buckets.len())
		for bucket := l.buckets.at(index); len(bucket) > 0; {
			step, list, rest := decodeNextTerm(bucket)
			term += step
			if !yield(term, list) {
				return
			}
			bucket = rest
		}
	}
}

// findDefaultWeights returns each row's majority weight, by the Boyer-Moore vote, and the
// set of rows that have any posting.
func findDefaultWeights(postings []posting, rowCount int) (defaultWeights []byte, rowsWithTerms bitset) {
	defaultWeights = make([]byte, rowCount)
	votes := make([]int32, rowCount)
	for _, p := range postings {
		vote := votes[p.row()]
		weight := defaultWeights[p.row()]
		if vote == 0 {
			weight = p.weight()
		}
		vote--
		if weight == p.weight() {
			vote += 2
		}
		votes[p.row()] = vote
		defaultWeights[p.row()] = weight
	}
	for rowIndex, weight := range defaultWeights {
		if weight > 0 {
			rowsWithTerms.add(rowIndex)
		}
	}
	return defaultWeights, rowsWithTerms
}

// encodeBuckets encodes postings as the buckets of an invertedIndex.
func encodeBuckets(postings []posting, defaultWeights []byte) [][]byte {
	const postingsPerBucket = 64
	postings = sortByTerm(postings)
	buckets := make([][]byte, 1<<bits.Len(uint(len(postings)/postingsPerBucket)))
	// With capacity for the worst case, appending never reallocates the buckets.
	data := make([]byte, 0, 10*len(postings))
	var list postingList
	var last uint32
	for len(postings) > 0 {
		term := postings[0].term()
		postings = list.consumeTerm(postings, defaultWeights)
		index := getBucketIndex(term, len(buckets))
		if len(buckets[index]) == 0 {
			last = getFirstTerm(index, len(buckets))
		}
		start := len(data) - len(buckets[index])
		header := 2 * uint64(term-last)
		if len(list.defaultWeighted) == 2 && len(list.weighted) == 0 {
			data = append(binary.AppendUvarint(data, header+1), list.defaultWeighted[0], list.defaultWeighted[1])
		} else {
			data = binary.AppendUvarint(data, header)
			data = binary.AppendUvarint(data, uint64(len(list.defaultWeighted)/2))
			data = binary.AppendUvarint(data, uint64(len(list.weighted)/3))
			data = append(append(data, list.defaultWeighted...), list.weighted...)
		}
		buckets[index] = data[start:]
		last = term
	}
	return buckets
}

// consumeTerm fills the list with the postings of the first term, and returns the remaining postings.
func (l *postingList) consumeTerm(postings []posting, defaultWeights []byte) []posting {
	plain := l.defaultWeighted[:0]
	weighted := l.weighted[:0]
	var lastPlain, lastWeighted int
	for term := postings[0].term(); len(postings) > 0 && postings[0].term() == term; postings = postings[1:] {
		if p := postings[0]; p.weight() == defaultWeights[p.row()] {
			plain = littleEndian.AppendUint16(plain, uint16(p.row()-lastPlain))
			lastPlain = p.row()
		} else {
			weighted = append(littleEndian.AppendUint16(weighted, uint16(p.row()-lastWeighted)), p.weight())
			lastWeighted = p.row()
		}
	}
	l.defaultWeighted = plain
	l.weighted = weighted
	return postings
}

// sortByTerm is a radix sort, since sorting is most of the work of a write.
func sortByTerm(postings []posting) []posting {
	const digitBits = 11
	buffer := make([]posting, len(postings))
	for shift := 32; shift < 64; shift += digitBits {
		var starts [1 << digitBits]int
		for _, p := range postings {
			starts[p>>shift%(1<<digitBits)]++
		}
		sum := 0
		for digit, count := range starts {
			starts[digit] = sum
			sum += count
		}
		for _, p := range postings {
			start := &starts[p>>shift%(1<<digitBits)]
			buffer[*start] = p
			*start++
		}
		postings, buffer = buffer, postings
	}
	return postings
}
