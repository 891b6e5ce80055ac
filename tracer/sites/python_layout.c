#include "tracer/sites/python_layout.h"

#include "common/array.h"

/* clang-format off */
static const struct python_layout layouts[] = {
    {6, PYTHON_LINES_LNOTAB, {24, -1, 152, 0}, {24, 32, 120, 0, 376},
     {96, 104, 36, 112, 16, 144}, {48, 72}, {0, 0}},
    {7, PYTHON_LINES_LNOTAB, {24, -1, 176, 0}, {24, 32, 104, 0, 360},
     {96, 104, 36, 112, 16, 144}, {48, 72}, {0, 0}},
    {8, PYTHON_LINES_LNOTAB, {24, -1, 176, 0}, {24, 32, 104, 0, 360},
     {104, 112, 40, 120, 16, 176}, {48, 72}, {0, 0}},
    {9, PYTHON_LINES_LNOTAB, {24, -1, 176, 0}, {24, 32, 104, 0, 360},
     {104, 112, 40, 120, 16, 176}, {48, 72}, {0, 0}},
    {10, PYTHON_LINES_RANGES, {24, -1, 176, 0}, {24, 32, 96, 0, 352},
     {104, 112, 40, 120, 16, 176}, {48, 72}, {0, 0}},
    {11, PYTHON_LINES_LOCATIONS, {56, 8, 152, 0}, {48, 32, 56, 69, 72},
     {112, 120, 72, 136, 56, 184}, {48, 72}, {0, 0}},
    {12, PYTHON_LINES_LOCATIONS, {56, 0, 136, 24}, {8, 0, 56, 70, 72},
     {112, 120, 68, 136, 52, 192}, {40, 56}, {0, 0}},
    {13, PYTHON_LINES_LOCATIONS, {72, -1, 152, 32}, {8, 0, 56, 70, 72},
     {112, 120, 68, 136, 52, 200}, {40, 56}, {80, 576}},
    {14, PYTHON_LINES_LOCATIONS, {72, -1, 152, 32}, {8, 0, 56, 74, 80},
     {112, 120, 68, 136, 52, 208}, {40, 56}, {88, 656}},
    {15, PYTHON_LINES_LOCATIONS, {72, -1, 176, 32}, {8, 0, 56, 74, 80},
     {112, 120, 68, 136, 52, 208}, {40, 56}, {88, 760}},
};
/* clang-format on */

const struct python_layout *python_layout_of(int major, int minor)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (major == 3 && layouts[i].minor == minor)
            return &layouts[i];
    return NULL;
}
