package scenario

import "time"

var WithFloor = withFloor

func (r *Remote) SetResultLimit(limit time.Duration) { r.limit = limit }
