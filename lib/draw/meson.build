core_sources += files('canvas.cpp', 'labeller.cpp', 'masks.cpp')
