/* What INFO says of a server: whether it is the one that we knew, and whether it kept its data. */
#pragma once

#include "lib/core/node.h"

/* Learns which server the address leads to. */
void wl_survey_first_link(struct wl_core *core, struct wl_link *link);
/* Fails the node if this link leads to another. */
void wl_survey_later_link(struct wl_core *core, struct wl_link *link);

/* Whether INFO's text has a line that starts so. */
bool wl_info_has(const char *info, const char *start);
