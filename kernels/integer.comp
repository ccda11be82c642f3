#version 450
// The elementary functions for devices without an exact f64, and for the arguments that a device would flush.

#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#include "elementary/branchless.glsl"
#include "integer/elementary.glsl"

void main() {}
