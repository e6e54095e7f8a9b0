package footprint

import "testing"

func TestMappedDataLeavesOutCode(t *testing.T) {
	const maps = `1000-3000 r--p 00000000 fe:00 11 /lib/libx.so
3000-4000 r-xp 00002000 fe:00 11 /lib/libx.so
4000-9000 rw-p 00000000 00:00 0 [heap]
9000-a000 rw-p 00000000 00:00 0
a000-c000 r--s 00000000 fe:00 12 /models/my model
c000-d000 r--p 00000000 fe:01 11 /other/disk
d000-f000 r--p 00000000 fe:00 13 /etc/ld.so.cache
`
	if got := mappedData(maps); got != 0x3000 {
		t.Errorf("got %#x", got)
	}
}
