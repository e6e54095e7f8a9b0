package listener

// The traces record these two.

func (l *Classic) Threshold() float64 { return l.threshold }
func (l *Classic) Transcribing() bool { return l.consumerUp }
