// A C interface to Snowboy's static C++ library, for engines/snowboy to load.
#include <stdint.h>

#include <string>

#include "snowboy-detect.h"

using snowboy::SnowboyDetect;

extern "C" void *piwwbench_snowboy_open(const char *resource, const char *model, const char *sensitivity, float gain,
                                        int frontend) {
  SnowboyDetect *detector = new SnowboyDetect(resource, model);
  // A model may hold several hotwords, and each needs a value.
  std::string values = sensitivity;
  for (int i = 1; i < detector->NumHotwords(); i++) values = values + "," + sensitivity;
  detector->SetSensitivity(values);
  detector->SetAudioGain(gain);
  detector->ApplyFrontend(frontend != 0);
  return detector;
}

extern "C" int piwwbench_snowboy_process(void *detector, const int16_t *frame, int length) {
  return static_cast<SnowboyDetect *>(detector)->RunDetection(frame, length, false);
}

extern "C" void piwwbench_snowboy_close(void *detector) { delete static_cast<SnowboyDetect *>(detector); }
