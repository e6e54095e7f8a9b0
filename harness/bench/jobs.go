package bench

// A job is a worker and the segment that it hears. Reserve is for this process, and the segment that is rendered ahead.
const jobBytes, reserveBytes = 80e6, 80e6

// jobsFor is one job for each core, or as many as fit into the memory that is free.
func jobsFor(cores int, freeBytes float64) int {
	return int(max(1, min(float64(cores), (freeBytes-reserveBytes)/jobBytes)))
}
