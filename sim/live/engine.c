/* The live engine: the world in real time. */
#include "sim/world/engine.h"

static bool accepts(const struct scenario *scenario, GError **error)
{
    return error_set(error, ERROR_INPUT, "cannot run %s: no live engine yet", scenario->name);
}

const struct engine_type live_engine = {.name = "live", .accepts = accepts};
