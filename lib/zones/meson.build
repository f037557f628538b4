core_sources += files('zoner.cpp', 'zones.cpp')
