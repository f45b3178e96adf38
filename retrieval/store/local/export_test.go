package local

// SetMinQuantizedVectors lowers the quantization threshold for a test.
func (s *Store) SetMinQuantizedVectors(n int) { s.minQuantizedVectors = n }
