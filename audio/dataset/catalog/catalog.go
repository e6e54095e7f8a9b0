// Package catalog knows the public datasets that a benchmark needs, and installs them.
package catalog

import (
	"fmt"
	"net/url"
	"path"
	"strings"
)

// An Entry is a dataset that can be downloaded.
type Entry struct {
	Name, Licence, Credit string
	// Flag is the flag of "bench" that takes it, and Keyword its word if it has one.
	Flag, Keyword string
	// Unpacked is roughly its size on disk.
	Unpacked int64

	archives []archive
	// place gives where an archive's member goes in the dataset, or "" to leave it out.
	place func(member string) string
	// content is the checksum of the unpacked files, for an archive that has none.
	content string
	// loose says that the archives are the dataset's files themselves, with nothing to unpack.
	loose bool
}

type archive struct {
	folder, file string // the two halves of its address
	size         int64  // roughly
	sum          string // SHA-256 or MD5, by its length
}

func (a archive) address() string { return a.folder + url.PathEscape(a.file) }

// Download is roughly how many bytes have to be fetched.
func (e Entry) Download() (n int64) {
	for _, a := range e.archives {
		n += a.size
	}
	return n
}

// Addresses lists where the publisher has the archives.
func (e Entry) Addresses() (urls []string) {
	for _, a := range e.archives {
		urls = append(urls, a.address())
	}
	return urls
}

// Lookup finds an entry, in any case and with spaces for hyphens.
func Lookup(name string) (Entry, error) {
	key := strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(name))
	var names []string
	for _, e := range All() {
		if e.Name == key || e.Name == "librispeech-"+key {
			return e, nil
		}
		names = append(names, e.Name)
	}
	return Entry{}, fmt.Errorf("unknown dataset %q; there are %s", name, strings.Join(names, ", "))
}

const mb = 1_000_000

// All lists the catalog.
func All() []Entry {
	return []Entry{
		// These are computed from the commit itself, in each keyword's folder, by
		//	LC_ALL=C ls | xargs -d '\n' sha256sum | sha256sum
		keyword("alexa", 10*mb, "ff609c6e9a06bb46f6f8dc64ca89b5efeb4715abd1109cd51ced9aff9d1b47ea"),
		keyword("computer", 39*mb, "29e7d4185878ccbddc11d84fa5cebecf619351b0c2ab24ee36f390ac9e695a83"),
		keyword("jarvis", 36*mb, "d17d3a0fe9fd1948a31facdf2e0807db25f742af597cc7a77dee2e84c2aec1b0"),
		keyword("smart mirror", 35*mb, "0dfe34c7abc3fb4bb981d7ddfe053d285e81f0888d548efff985650a7d31db50"),
		keyword("snowboy", 38*mb, "f14f97da361bfb67d7b917311ad53ac161d84ebb84a493e305d37606a4b2a0ee"),
		keyword("view glass", 38*mb, "3fdce34d7df41cc1c749f70fc9e47a414973c9c4c98315ee76e305cfa6483d16"),
		// These are torchaudio's, from src/torchaudio/datasets/librispeech.py.
		libriSpeech("test-clean", 346_663_984, "39fde525e59672dc6d1551919b1478f724438a95aa55f874b576be21967e6c23"),
		libriSpeech("train-clean-100", 6_387_309_499, "d4ddd1d5a6ab303066f14971d768ee43278a5f2a0aa43dc716b0e64ecbbbf6e2"),
		musan(),
		demand(),
		homes(),
	}
}

// keyword pins the content, because GitHub's archives of a commit are not the same from year to year.
func keyword(word string, size int64, content string) Entry {
	const commit = "84919190fb1891bf0936dcb577d9268e467f876f"
	return Entry{
		Name: strings.ReplaceAll(word, " ", "-"), Flag: "--positives", Keyword: word, Unpacked: size,
		Licence: "Apache-2.0", Credit: "Picovoice and its contributors",
		// The size is that of the commit packed with git archive and gzip.
		archives: []archive{{folder: "https://github.com/Picovoice/wake-word-benchmark/archive/", file: commit + ".tar.gz", size: 113 * mb}},
		content:  content,
		place: func(member string) string {
			if _, inside, _ := strings.Cut(member, "/"); path.Dir(inside) == "audio/"+word {
				return path.Base(member)
			}
			return ""
		},
	}
}

func libriSpeech(subset string, size int64, sum string) Entry {
	return Entry{
		Name: "librispeech-" + subset, Flag: "--background", Unpacked: size + size/10,
		Licence: "CC BY 4.0", Credit: "Panayotov, Chen, Povey and Khudanpur",
		archives: []archive{{"https://www.openslr.org/resources/12/", subset + ".tar.gz", size, sum}},
		place:    func(member string) string { return member },
	}
}

func musan() Entry {
	return Entry{
		Name: "musan", Flag: "--background", Unpacked: 13_000 * mb,
		Licence: "CC BY 4.0; by file, see each LICENSE", Credit: "Snyder, Chen and Povey",
		// The size and checksum are not the publisher's own. Ten public records of the download agree on the checksum.
		archives: []archive{{"https://www.openslr.org/resources/17/", "musan.tar.gz", 11_086_114_085, "86d1061c7e15b5c9e906777685c519701df51bfde3001e1070dcc9ffac955ee1"}},
		place:    func(member string) string { return strings.TrimPrefix(member, "musan/") },
	}
}

func demand() Entry {
	e := Entry{
		Name: "demand", Flag: "--noise", Unpacked: 192 * mb,
		// Zenodo's record is reported to say CC BY 4.0. This is the stricter one in the authors' description.
		Licence: "CC BY-SA 3.0", Credit: "Thiemann, Ito and Vincent",
		place: func(member string) string {
			if path.Base(member) == "ch01.wav" {
				return path.Join(path.Base(path.Dir(member)), "ch01.wav")
			}
			return ""
		},
	}
	// Zenodo's MD5 sums, as public download scripts copy them from the record:
	// at least four agree on each 16 kHz archive, and two on SCAFE.
	for _, scene := range [][2]string{
		{"DKITCHEN_16k", "7ffbf52d7f4699f96927846103dc8788"},
		{"DLIVING_16k", "46741384d9e434a0bd8b3ec1830b6052"},
		{"DWASHING_16k", "7e5ee9437ce9409c5f9a779b6212a240"},
		{"NFIELD_16k", "a740046c6f4e174e16f5d568aaec5024"},
		{"NPARK_16k", "80f1385a34d7f1705758926b57f138ce"},
		{"NRIVER_16k", "54264db61d3fe073fb81f2e40e0d19b5"},
		{"OHALLWAY_16k", "fe918bbb0e63e73d09ba7f4843ef33f1"},
		{"OMEETING_16k", "62f7cfe7fe6d30b7d8a215fe37c2dfd2"},
		{"OOFFICE_16k", "7b61cc2d182d5a654cb9c3101ddd4041"},
		{"PCAFETER_16k", "99927d148128254141a9417d051510bb"},
		{"PRESTO_16k", "b98d2e6854eeebb397f29a8ad7457092"},
		{"PSTATION_16k", "d7448009f6c2aeb6ba570375df1750a3"},
		{"SCAFE_48k", "1a4ee387f1900f4b15ba219481c76556"},
		{"SPSQUARE_16k", "205d0e7b8fe74504a2f8d252fc414b9e"},
		{"STRAFFIC_16k", "2efa87262f272bbf9ba578088e81939c"},
		{"TBUS_16k", "706b11b0d8504f9f3b3f3211e91b3863"},
		{"TCAR_16k", "4d930012796bd298932245a26189f973"},
		{"TMETRO_16k", "95daf4df678e13b120e14211e6d89571"},
	} {
		size := int64(110 * mb) // an estimate: PCAFETER has 107 MB and OMEETING 83
		if strings.HasSuffix(scene[0], "48k") {
			size *= 3
		}
		e.archives = append(e.archives, archive{"https://zenodo.org/records/1227121/files/", scene[0] + ".zip", size, scene[1]})
	}
	return e
}
