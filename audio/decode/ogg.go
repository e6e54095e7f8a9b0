package decode

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/piwwbench/piwwbench/audio/internal/fault"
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

// findOggPage moves to the next whole page, and returns its flags. Without one it moves to the end.
func findOggPage(in *cursor) (flags byte, found bool) {
	for ; in.at < in.end && in.err == nil; in.skip(1) {
		if string(in.peek(4)) != "OggS" {
			continue
		}
		if p, err := readOggPage(in); err == nil {
			in.moveTo(p.offset)
			return p.flags, true
		}
	}
	return 0, false
}

// An oggLink is the streams that play together. A chained file has several links, one after another.
type oggLink struct {
	part
	audio  bool // there is more than headers
	vorbis bool
	cut    bool
}

// walkOggLink visits the pages of one link, and checks that none is missing in its
// middle, which ffmpeg would pass over. It leaves the cursor at the link's end.
func walkOggLink(in *cursor, visit func(oggPage) error) (link oggLink, err error) {
	const maxStreams = 64
	link.start = in.at
	due := map[uint32]uint32{} // the next page of each stream that has not ended
	begun := false             // the first pages of all streams are past
	for {
		link.end = in.at
		p, err := readOggPage(in)
		if err != nil {
			if flags, found := findOggPage(in); found && flags&oggFirst == 0 {
				return link, err
			}
			link.cut = true
			return link, nil
		}
		first := p.flags&oggFirst != 0
		want, open := due[p.serial]
		switch {
		case first && (begun || open): // the recorder has started again
			in.moveTo(p.offset)
			link.cut = true
			return link, nil
		case open && p.sequence > want && !link.audio: // a server sends the headers, and then the live stream
			link.cut = true
		case open && p.sequence != want, !open && !first:
			return link, fmt.Errorf("%w: a page is missing", errNoOggPage)
		}
		begun = !first
		link.audio = link.audio || p.granule > 0
		link.vorbis = link.vorbis || first && bytes.HasPrefix(p.body, []byte(vorbisSignature))
		due[p.serial] = p.sequence + 1
		if p.flags&oggLast != 0 {
			delete(due, p.serial)
		}
		if len(due) > maxStreams {
			return link, fmt.Errorf("the Ogg file has more than %d streams", maxStreams)
		}
		if err := visit(p); err != nil {
			return link, err
		}
		if len(due) == 0 {
			link.end = in.at
			return link, nil
		}
	}
}

// walkOgg lists a file's links, and visits the pages of the first.
func walkOgg(in *cursor, visit func(oggPage) error) (links []oggLink, err error) {
	for {
		link, err := walkOggLink(in, visit)
		if err != nil {
			return nil, err
		}
		links = append(links, link)
		visit = func(oggPage) error { return nil }
		if string(in.peek(4)) == "OggS" {
			continue
		}
		if _, found := findOggPage(in); !found {
			return links, nil // what follows may be a tag
		}
	}
}

// openOggChain joins the links that hold audio.
func openOggChain(r io.ReadSeeker, links []oggLink, channel int) (codec, error) {
	if !slices.ContainsFunc(links, func(l oggLink) bool { return l.vorbis || l.cut }) {
		// ffmpeg takes most chains of Opus in one run, and they are then resampled without a seam.
		chain := &foreignFormat{name: "Ogg with several streams", demuxer: "ogg"}
		accepted, err := remember(r, channel, func() (bool, int64, error) {
			_, err := openForeign(r, chain, channel)
			if errors.Is(err, chain) || fault.Is(err) {
				return false, 0, err
			}
			return err == nil, 0, nil
		})
		if err != nil {
			return nil, err
		}
		if accepted {
			return openForeign(r, chain, channel)
		}
	}
	var parts []part
	for _, link := range links {
		if link.audio {
			parts = append(parts, link.part)
		}
		if link.cut && len(parts) > 0 {
			parts[len(parts)-1].gapAfter = true
		}
	}
	if len(parts) == 0 {
		return nil, errors.New("the Ogg file holds no audio")
	}
	return openJoined(r, parts, channel)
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
		p.body = p.body[n:]
		o.open = n == 255 && !orphan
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
