core_sources += files('still_analyser.cpp')
