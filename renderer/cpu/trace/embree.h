#pragma once

// Debian 12 has Embree 3, and Debian 13 has Embree 4.
#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif
