package imessage

import "sync"

// spare keeps the imsg of the last send for the next, so that a conversation does not start a program for each message.
// It does so only while it is open, since nothing else would end that program.
type spare struct {
	mu      sync.Mutex
	isOpen  bool
	program *imsg
}

func (s *spare) open() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isOpen = true
}

func (s *spare) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.program != nil {
		s.program.stop()
	}
	s.isOpen, s.program = false, nil
}

// take is nil if there is none.
func (s *spare) take() (program *imsg) {
	s.mu.Lock()
	defer s.mu.Unlock()
	program, s.program = s.program, nil
	return program
}

func (s *spare) keepOrStop(program *imsg) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isOpen {
		s.program = program
	} else {
		program.stop()
	}
}
