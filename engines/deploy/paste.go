package deploy

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// Measured is an engine as a run's results know it. Its files need not exist any more.
type Measured struct {
	Engine, Keyword string
	// Options are the engine's that were in effect.
	Options map[string]string
	Rule    *trigger.Deployed
	// Model and Voice are nil for the installed ones.
	Model, Voice *Model
}

// Lines gives the text that makes the target run the model as it was measured, at a setting. What
// the user must do besides is in comments. The text is empty for a target that this release does not know.
func Lines(m Measured, setting float64) string { return write(m, setting).text.String() }

// NeedsConversion reports whether the model is an ONNX head with no TensorFlow Lite twin, and the target loads only those.
func NeedsConversion(m Measured) bool { return write(m, 0).converts }

func write(m Measured, setting float64) *paste {
	p := &paste{Measured: m, setting: number(setting), marker: "#"}
	switch [2]string{m.Rule.Target, m.Engine} {
	case [2]string{ESPHome, micro}:
		p.esphome()
	case [2]string{Wyoming, open}:
		p.wyoming()
	case [2]string{Wyoming, micro}:
		p.wyomingMicro()
	case [2]string{Wyoming1, open}:
		p.wyoming1()
	case [2]string{LinuxVoiceAssistant, open}:
		p.assistantOpen()
	case [2]string{LinuxVoiceAssistant, micro}:
		p.assistantMicro()
	case [2]string{OpenWakeWord, open}:
		p.python()
	case [2]string{OVOS, open}:
		p.ovos()
	}
	return p
}

// A paste is lines that are being written.
type paste struct {
	Measured
	setting string
	// marker starts a comment.
	marker string
	text   strings.Builder
	// converts is true if the lines name a file that the user has yet to make.
	converts bool
}

func (p *paste) line(format string, args ...any) { fmt.Fprintf(&p.text, format+"\n", args...) }

// comment takes names and paths through [quote], so that none ends the line.
func (p *paste) comment(format string, args ...any) { p.line(p.marker+" "+format, args...) }

// builtIn is the keyword as the names of upstream's models spell it.
func (p *paste) builtIn() string { return strings.ReplaceAll(p.Keyword, " ", "_") }

// number has no exponent, which YAML 1.1 would take for text, and reads back as the same value.
func number(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// quote gives a string that JSON, YAML and Python all read as text, on one line that is safe for a terminal.
func quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case !unicode.IsPrint(r) && r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// flag gives a flag and its value for a shell. A value that a terminal cannot show is spelt out in $'…'.
func flag(name, value string) string {
	separator := " "
	if strings.HasPrefix(value, "-") {
		separator = "="
	}
	if plain.Text(value) == value {
		return name + separator + plain.Word(value)
	}
	var b strings.Builder
	for _, c := range []byte(value) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return name + separator + "$'" + b.String() + "'"
}

// checkManifest says what keeps a target from finding the network through the manifest.
func (p *paste) checkManifest(m *Model, network string) {
	if m.Manifest != "" && (m.Misnamed || network != m.Network) {
		p.comment(`In %s, set "model" to %s.`, quote(m.Manifest), quote(network))
	}
}

// manifestOf names the manifest that a microWakeWord model has, or must be given.
func (p *paste) manifestOf(m *Model) string {
	if m.Manifest != "" {
		p.checkManifest(m, m.Network)
		return m.Manifest
	}
	manifest := withExtension(m.Network, ".json")
	p.comment(`%s cannot load %s without a manifest.`, p.Rule.Upstream, quote(m.Network))
	p.comment(`Write %s after the pattern of a version 2 model's, with its own "model" and "wake_word".`, quote(manifest))
	return manifest
}

// tflite names the file to give to a target that reads only TensorFlow Lite heads.
func (p *paste) tflite() string {
	m := p.Model
	switch {
	case hasExtension(m.Network, ".tflite"):
		return m.Network
	case m.TFLite != "":
		p.comment("%s cannot load %s. These lines use %s, which was not measured.", p.Rule.Upstream, quote(m.Network), quote(m.TFLite))
		return m.TFLite
	}
	p.converts = true
	converted := withExtension(m.Network, ".tflite")
	p.comment("%s cannot load %s. Convert it to %s, and measure that.", p.Rule.Upstream, quote(m.Network), quote(converted))
	return converted
}

// checkHead names the options of openwakeword that no target has.
func (p *paste) checkHead() {
	if p.Options["frontend"] != "" {
		p.comment("This head was measured on livekit-wakeword's features. %s computes others, so the figures do not hold there.", p.Rule.Upstream)
	}
	if class := p.Options["class"]; class != "" && class != "0" {
		p.comment("Output %s of this head was measured, and these lines cannot choose it.", quote(class))
	}
}
