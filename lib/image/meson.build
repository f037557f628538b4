core_sources += files('crop.cpp', 'luma.cpp')
