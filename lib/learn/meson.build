learn_sources += files('calibrate.cpp', 'degrade.cpp')
