package audio

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
)

const (
	oggHeadSize    = 27
	oggMaxPageSize = oggHeadSize + 255 + 255*255

	// The flags of a page.
	oggContinued, oggFirst, oggLast = 1, 2, 4
)

var errNoOggPage = errors.New("the Ogg file is damaged")

// An oggPage is valid until the next is read.
type oggPage struct {
	offset           int64
	flags            byte
	granule          int64 // the position at the end of the last packet that ends here
	serial, sequence uint32
	lacing, body     []byte
}

// readOggPage reads and verifies the page at the cursor.
func readOggPage(in *cursor) (oggPage, error) {
	b := in.peek(oggHeadSize + 255)
	if n := min(4, len(b)); string(b[:n]) != "OggS"[:n] {
		return oggPage{}, errNoOggPage
	}
	if len(b) < oggHeadSize || len(b) < oggHeadSize+int(b[26]) {
		return oggPage{}, errTruncated
	}
	head := oggHeadSize + int(b[26])
	size := head
	for _, n := range b[oggHeadSize:head] {
		size += int(n)
	}
	if b = in.peek(size); len(b) < size {
		return oggPage{}, errTruncated
	}
	if oggChecksum(b) != le.Uint32(b[22:]) {
		return oggPage{}, fmt.Errorf("%w: a page's checksum is wrong", errNoOggPage)
	}
	p := oggPage{in.at, b[5], int64(le.Uint64(b[6:])), le.Uint32(b[14:]), le.Uint32(b[18:]), b[oggHeadSize:head], b[head:]}
	in.skip(int64(size))
	return p, nil
}

// oggChecksum is CRC-32 with its bits in the other order and no inversions, of a page with zeros in its place.
func oggChecksum(page []byte) uint32 {
	sum := ^uint32(0)
	mirrored := make([]byte, min(len(page), 4096))
	for at := 0; at < len(page); at += len(mirrored) {
		part := page[at:min(len(page), at+len(mirrored))]
		for i, b := range part {
			mirrored[i] = bits.Reverse8(b)
		}
		if at == 0 {
			clear(mirrored[22:26])
		}
		sum = crc32.Update(sum, crc32.IEEETable, mirrored[:len(part)])
	}
	return bits.Reverse32(^sum)
}

// walkOgg visits every page, and checks that each stream is whole. ffmpeg
// would pass over a missing page or end.
func walkOgg(in *cursor, visit func(oggPage) error) error {
	const maxStreams = 64
	due := map[uint32]uint32{} // the next page of each stream that has not ended
	for {
		p, err := readOggPage(in)
		if err != nil {
			return err
		}
		if want, open := due[p.serial]; open && p.sequence != want || !open && p.flags&oggFirst == 0 {
			return fmt.Errorf("%w: a page is missing", errNoOggPage)
		}
		due[p.serial] = p.sequence + 1
		if p.flags&oggLast != 0 {
			delete(due, p.serial)
		}
		if len(due) > maxStreams {
			return fmt.Errorf("the Ogg file has more than %d streams", maxStreams)
		}
		if err := visit(p); err != nil {
			return err
		}
		if len(due) == 0 && string(in.peek(4)) != "OggS" {
			return nil // what follows may be a tag
		}
	}
}

// oggPackets joins the segments of pages into packets.
type oggPackets struct {
	packet []byte
	open   bool // packet continues on the next page
}

// oggMaxPacket is what is kept of a packet. Only comments with cover art are longer.
const oggMaxPacket = 1 << 20

// each visits the packets that end on p and whose start it has seen.
func (o *oggPackets) each(p oggPage, visit func(packet []byte) error) error {
	orphan := p.flags&oggContinued != 0 && !o.open
	for _, n := range p.lacing {
		if !o.open {
			o.packet = o.packet[:0]
		}
		if len(o.packet) < oggMaxPacket {
			o.packet = append(o.packet, p.body[:n]...)
		}
		p.body, o.open = p.body[n:], n == 255 && !orphan
		switch {
		case n == 255:
		case orphan:
			orphan = false
		default:
			if err := visit(o.packet); err != nil {
				return err
			}
		}
	}
	return nil
}
