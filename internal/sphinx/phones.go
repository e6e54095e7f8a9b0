package sphinx

import (
	"fmt"
	"slices"
	"strings"
)

// Phones are those of the US English model and its dictionary, in ARPAbet.
var Phones = strings.Fields("AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH")

// Phone reads one as CMUdict prints it: in any case, and perhaps with a digit for its stress.
func Phone(text string) (string, error) {
	phone := strings.TrimRight(strings.ToUpper(text), "012")
	if !slices.Contains(Phones, phone) {
		return "", fmt.Errorf("%q is not a phone: use %s", text, strings.Join(Phones, " "))
	}
	return phone, nil
}
