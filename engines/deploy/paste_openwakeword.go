package deploy

// The lines of the programs that call openWakeWord's own package.

// framework names the runtime that reads the head. The installed heads are ONNX files.
func (p *paste) framework() string {
	if p.Model != nil && hasExtension(p.Model.Network, ".tflite") {
		return "tflite"
	}
	return "onnx"
}

func (p *paste) python() {
	p.checkHead()
	model := p.builtIn()
	name := model
	if p.Model != nil {
		model = p.Model.Network
		name = stem(model)
	}
	var gate, debounce string
	if p.Rule.Voice != nil {
		gate = ", vad_threshold=" + number(p.Rule.Voice.Threshold)
	}
	if p.Rule.Seconds > 0 {
		debounce = ", threshold={" + quote(name) + ": " + p.setting + "}, debounce_time=" + number(p.Rule.Seconds)
	}
	p.line("import openwakeword")
	p.line("model = openwakeword.Model(wakeword_models=[%s], inference_framework=%s%s)", quote(model), quote(p.framework()), gate)
	if p.Voice != nil {
		p.line("model.vad = openwakeword.VAD(model_path=%s)", quote(p.Voice.Network))
	}
	p.line("def detected(frame):  # 1280 samples of int16 at 16 kHz")
	p.line("    return model.predict(frame%s)[%s] >= %s", debounce, quote(name), p.setting)
}

func (p *paste) ovos() {
	p.marker = "//"
	p.checkHead()
	name := quote(p.builtIn())
	p.line(`{`)
	p.line(`  "listener": {"wake_word": %s},`, name)
	p.line(`  "hotwords": {`)
	p.line(`    %s: {`, name)
	p.line(`      "module": %s,`, quote(openPlugin))
	// Without "models", the plug-in fetches the one that has the hotword's name.
	if p.Model != nil {
		p.line(`      "models": [%s],`, quote(p.Model.Network))
	}
	p.line(`      "inference_framework": %s,`, quote(p.framework()))
	p.line(`      "threshold": %s,`, p.setting)
	p.line(`      "listen": true`)
	p.line(`    }`)
	p.line(`  }`)
	p.line(`}`)
}
