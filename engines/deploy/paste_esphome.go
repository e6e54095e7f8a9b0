package deploy

import "strings"

// modelsRepository holds the models that ESPHome knows by name.
const modelsRepository = "esphome/micro-wake-word-models"

func (p *paste) esphome() {
	model := p.builtIn()
	switch {
	case p.Model != nil:
		model = esphomeText(p.manifestOf(p.Model))
	case p.Options["version"] == "1":
		model = "github://" + modelsRepository + "/models/" + model + ".json"
	}
	var voiceModel string
	if p.Voice != nil {
		voiceModel = esphomeText(p.manifestOf(p.Voice))
	}
	p.line("micro_wake_word:")
	p.line("  models:")
	p.line("    - model: %s", model)
	p.line("      probability_cutoff: %s", p.setting)
	p.line("      sliding_window_size: %d", p.Rule.Window)
	voice := p.Rule.Voice
	if voice == nil {
		p.line(`  # Measured without a voice detector: take out any "vad:".`)
		return
	}
	p.line("  vad:")
	if voiceModel != "" {
		p.line("    model: %s", voiceModel)
	}
	p.line("    probability_cutoff: %s", number(voice.Threshold))
	p.line("    sliding_window_size: %d", voice.Window)
}

// esphomeText keeps ESPHome from substituting in a string, which quotes alone do not.
func esphomeText(text string) string {
	if strings.Contains(text, "$") || strings.Contains(text, "<%") {
		return "!literal " + quote(text)
	}
	return quote(text)
}
