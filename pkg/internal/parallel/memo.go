package parallel

import "sync"

// Memo does each keyed piece of work once, however many goroutines ask for it.
// The zero value is ready for use.
type Memo[K comparable, V any] struct {
	mutex   sync.Mutex
	results map[K]func() (V, error)
}

// Do returns what the first work given for key returned.
func (m *Memo[K, V]) Do(key K, work func() (V, error)) (V, error) {
	m.mutex.Lock()
	result, ok := m.results[key]
	if !ok {
		if m.results == nil {
			m.results = map[K]func() (V, error){}
		}
		result = sync.OnceValues(work)
		m.results[key] = result
	}
	m.mutex.Unlock()
	return result()
}
