package bus

import "time"

const MaxMessage = maxMessage

var Parse = parse

func (c *Client) SetSyncPatience(d time.Duration) { c.syncPatience = d }
