learn_sources += files('calibrate.cpp', 'degrade.cpp', 'fit_focus.cpp')
