core_sources += files('crop.cpp', 'luma.cpp')
core_sources += files('square_pixels.cpp')
