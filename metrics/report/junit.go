package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
)

const junitTime = "2006-01-02T15:04:05"

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Suite   struct {
		Name      string      `xml:"name,attr"`
		Tests     int         `xml:"tests,attr"`
		Failures  int         `xml:"failures,attr"`
		Errors    int         `xml:"errors,attr"`
		Skipped   int         `xml:"skipped,attr"`
		Timestamp string      `xml:"timestamp,attr"`
		Cases     []junitCase `xml:"testcase"`
		Output    string      `xml:"system-out,omitempty"`
	} `xml:"testsuite"`
}

type junitCase struct {
	Name       string           `xml:"name,attr"`
	Class      string           `xml:"classname,attr"`
	File       string           `xml:"file,attr"`
	Seconds    string           `xml:"time,attr"`
	Properties *junitProperties `xml:"properties"`
	Failure    *junitFault      `xml:"failure"`
	Error      *junitFault      `xml:"error"`
	Skipped    *junitFault      `xml:"skipped"`
}

type junitProperties struct {
	List []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// IsJUnit reports whether a file starts as those of [JUnit] and [ComparisonJUnit] do. Its end may be lost.
func IsJUnit(r io.Reader) bool {
	start, err := io.ReadAll(io.LimitReader(r, 256))
	return err == nil && bytes.HasPrefix(start, []byte(xml.Header+"<testsuites>\n  <testsuite name=\"piwwbench"))
}

func (doc junitSuites) write(w io.Writer) error {
	text, err := xml.MarshalIndent(doc, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
