#include "elements/register.hpp"

#define PACKAGE "agelens"

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, agelens,
                  "Finds and follows faces, and estimates their ages", agelens::init_plugin,
                  AGELENS_VERSION, "MIT/X11", "agelens", "agelens")
