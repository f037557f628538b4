core_sources += files('assessor.cpp', 'focus_model.cpp')
