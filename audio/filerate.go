package audio

// FileRate is the file's own sample rate, before it is converted to [SampleRate].
func (d *Decoder) FileRate() int { return d.codec.rate() }
