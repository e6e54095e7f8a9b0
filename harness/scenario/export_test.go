package scenario

// The devices in these tests neither calibrate nor wait for a command.
func init() { probeLead, probeTail = 0, 0 }
