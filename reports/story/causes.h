/* For each property: which events cause its violation, and what to say about it. */
#pragma once

#include "reports/story/tale.h"

/* Marks the notes that the story tells. */
void tell_causes(struct tale *tale);

/* What is wrong, as a format for append_sentence(). */
const char *violation_sentence(const struct tale *tale);
/* The usual remedy, chosen by what has been told. */
const char *violation_remedy(const struct tale *tale);
